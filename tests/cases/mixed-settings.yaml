# Modes, exemptions and policies, and what else in a cluster bears on a verdict.
define:
  - &t4 {hami-node: t4}
  - &small {gpu: 1, gpumem: 10}
  - &large {gpu: 1, gpumem: 40000}
  - &all [{name: NVIDIA_VISIBLE_DEVICES, value: all}]
  - &root {privileged: true}
  - &autoscaled {node: cpu, allocatable: {cpu: 4}, labels: {karpenter.sh/nodepool: general}}

cases:
  observe judges a pod as it would be patched, and changes nothing:
    config: {mode: observe, hami: {overwriteEnv: true}}
    cluster: [*t4, {quota: {gpumem: 8000}}]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 7680, 0], untouched: true}
      - {pod: {gpumem: 1Gi}, untouched: true, warns: ["if enforced: container", "would be refused: exceeded quota"]}
      - {pod: {gpu: 3}, untouched: true, warns: ["would be refused: never fits"]}
      - {pod: {cpu: 1}, untouched: true}

  a namespace can be observed by itself:
    cluster: [*t4, {namespace: team-a, labels: {gpugate.io/mode: observe}}, {quota: {gpumem: 0}}]
    steps: [{pod: *small, untouched: true, warns: [would be refused]}]

  never-fits only warns where an autoscaler has marked a node:
    cluster: [*t4, *autoscaled]
    steps:
      - {pod: *large, scheduler: hami-scheduler, warns: [never fits]}
      - {pod: {gpu: 8}, alone: true, warns: [never fits, not sent to hami-scheduler]}

  or has left its status:
    cluster: [*t4, {config-map: cluster-autoscaler-status, namespace: kube-system}]
    steps: [{pod: *large, warns: [never fits]}]

  but not in a tenant's namespace:
    cluster: [*t4, {config-map: cluster-autoscaler-status}]
    steps: [{pod: *large, refused: NeverFits, says: [pools]}]

  pools say all that an autoscaler can bring:
    config: {pools: [{dialect: hami, memoryMiB: 23028, cards: 1}]}
    cluster: [*t4, *autoscaled]
    steps: [{pod: *large, refused: NeverFits}]

  deny holds beside an autoscaler:
    config: {neverFits: deny}
    cluster: [*t4, *autoscaled]
    steps: [{pod: *large, refused: NeverFits}]

  an exemption lifts the checks that it names, and the pod is still charged:
    config:
      exemptions:
        - {namespace: team-a, serviceAccount: burn-in, from: [policy, quota]}
        - {namespace: team-a, from: [neverFits]}
        - {namespace: team-b, from: [policy]}
    cluster: [*t4, {quota: {gpumem: 100}}]
    steps:
      - {pod: {}, containers: [{limits: *small, securityContext: *root}], refused: PolicyViolation}
      - {pod: {gpu: 3, gpumem: 10}, scheduler: hami-scheduler}
      - {pod: {}, serviceAccountName: burn-in, containers: [{limits: {gpu: 1, gpumem: 500}, securityContext: *root}], scheduler: hami-scheduler}
      - {pod: *small, refused: QuotaExceeded, says: [used 530 MiB]}
      - {workload: Job, replicas: 3, of: {pod: {gpu: 1, gpumem: 500}, serviceAccountName: burn-in}}
      - {pod: {gpu: 1, gpucores: 101}, serviceAccountName: burn-in, refused: InvalidRequest}

  a container that sees cards with no limit earns a warning:
    cluster: [*t4]
    steps:
      - {pod: {}, containers: [{env: *all}], untouched: true, warns: [NVIDIA_VISIBLE_DEVICES]}
      - {pod: {}, containers: [{limits: *small, env: *all}]}
      - {pod: {}, containers: [{limits: *small}, {name: proxy, env: *all}], warns: ['"proxy"']}
      - {pod: {}, containers: [{env: [{name: NVIDIA_VISIBLE_DEVICES, value: void}]}]}
      - {workload: DaemonSet, of: {pod: {}, containers: [{env: *all}]}, warns: [NVIDIA_VISIBLE_DEVICES]}

  or a refusal, unless it has KAI's share:
    config: {policy: {denyVisibleDevices: true}}
    cluster: [{labelled-node: stock}]
    steps:
      - {pod: {}, containers: [{env: *all}], refused: PolicyViolation}
      - {share: {gpu-fraction: 0.5}, containers: [{env: *all}]}
      - {share: {gpu-fraction: 0.5}, containers: [{}, {name: proxy, env: *all}], refused: PolicyViolation, says: [proxy]}

  or nothing:
    config: {policy: {denyVisibleDevices: false}}
    steps: [{pod: {}, containers: [{env: *all}]}]

  a LimitRange's defaults hold for pods and workloads alike:
    cluster: [*t4, {limit-range: {gpumem: 2000}}, {quota: {gpumem: 4000}}]
    steps:
      - {workload: Deployment, of: {pod: {gpu: 1}}, charge: [1, 2000, 0]}
      - {pod: {gpu: 1}, charge: [1, 2000, 0], limits: {gpumem: 2000}}
      - {pod: {gpu: 1, gpumem: 100}, charge: [1, 100, 0]}

  native GPU quota holds, whatever the mode:
    config: {mode: warn}
    cluster: [{labelled-node: stock}, {quota: {requests.nvidia.com/gpu: 3}}, {running: {gpu: 1}, nodeName: stock, schedulerName: default-scheduler}]
    steps: [{pod: {gpu: 2}}, {pod: {gpu: 1}, refused: QuotaExceeded, says: [requests.nvidia.com/gpu, used 3]}]
