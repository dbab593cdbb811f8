# Which dialect a pod speaks, which scheduler it gets, and the switches that an administrator has.
define:
  - &t4 {hami-node: t4}
  - &a10 {volcano-node: a10}
  - &stock {labelled-node: stock}
  - &small {gpu: 1, gpumem: 10}
  - &vsmall {vgpu-number: 1, vgpu-memory: 10}
  - &root {privileged: true}
  - &unlimited [{name: CUDA_DISABLE_CONTROL, value: "false"}]

cases:
  the default scheduler is replaced, named or not:
    cluster: [*t4, *a10]
    steps:
      - {pod: *small, schedulerName: default-scheduler, scheduler: hami-scheduler}
      - {pod: *small, schedulerName: "", scheduler: hami-scheduler}
      - {pod: *vsmall, schedulerName: default-scheduler, scheduler: volcano}
      - {pod: *vsmall, schedulerName: mine, scheduler: mine}

  a bare count that names HAMi's scheduler is HAMi's:
    steps:
      - {pod: {gpu: 1}, schedulerName: hami-scheduler, limits: {gpucores: 100}, warns: [no known card matches]}

  a bare count under another scheduler is a whole card:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1}, schedulerName: volcano, charge: [1, 15360, 100], limits: {gpucores: null}, scheduler: volcano}

  a namespace can opt out of routing but not of its quota:
    cluster: [*t4, {namespace: team-a, labels: {hami.io/webhook: ignore}}, {quota: {gpumem: 15370}}]
    steps:
      - {pod: *small, charge: [1, 10, 0], scheduler: default-scheduler}
      - {pod: {gpu: 1}, charge: [1, 15360, 100], limits: {gpucores: null}, scheduler: default-scheduler}
      - {pod: *small, refused: QuotaExceeded}

  a pool is evidence enough to route a bare count:
    config: {pools: [{dialect: hami, model: NVIDIA A10, memoryMiB: 23028, cards: 2, labels: {pool: burst}}]}
    cluster: [*stock]
    steps:
      - {pod: {gpu: 1}, nodeSelector: {pool: burst}, charge: [1, 23028, 100], scheduler: hami-scheduler, warns: ["no room now: no node with such cards is up"]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: stock}, scheduler: default-scheduler}

  a stale register is no evidence:
    cluster: [*stock, {hami-node: drained, allocatable: {gpu: 0}}]
    steps:
      - {pod: {gpu: 1}, charge: [1, 40960, 100], scheduler: default-scheduler}

  whole cards and slices are one dialect:
    cluster: [{labelled-node: both, allocatable: {mig-1g.5gb: 7}}]
    steps:
      - pod: {}
        containers: [{name: a, limits: {gpu: 1}}, {name: b, limits: {mig-1g.5gb: 1}}]
        charge: [2, 46080, 115]

  two dialects are invalid together if they need two schedulers:
    cluster: [*t4, *a10]
    steps:
      - {pod: {gpumem: 10, vgpu-number: 1}, refused: InvalidRequest, says: [two schedulers]}
      - {share: {gpu-fraction: 0.5}, with: *vsmall, refused: InvalidRequest}
      - {share: {gpu-fraction: 0.5}, with: {mig-1g.5gb: 1}, refused: InvalidRequest}

  what is not charged:
    cluster: [*t4, *a10, {quota: {gpugate.io/memory: 0, gpu: 0}}]
    steps:
      - {pod: {volcano.sh/gpu-memory: 1000}, untouched: true, warns: ["did you mean volcano.sh/vgpu-memory?"]}
      - {pod: {cpu: 1}, resourceClaims: [{name: gpu, resourceClaimName: one-gpu}], untouched: true}

  names are configurable:
    config: {hami: {schedulerName: sharing, resources: {count: x.io/gpu, memory: x.io/mem}}}
    cluster: [{hami-node: t4, allocatable: {x.io/gpu: 20}}, {quota: {limits.x.io/mem: 1000}}]
    steps:
      - {pod: {x.io/mem: 600}, charge: [1, 600, 0], limits: {x.io/gpu: 1}, scheduler: sharing, placed: t4}
      - {pod: {x.io/gpu: 2, x.io/mem: 201}, refused: QuotaExceeded, says: [limits.x.io/mem]}

  a disabled dialect is not read:
    config: {volcano: {enabled: false}}
    cluster: [*a10, {quota: {gpugate.io/memory: 0}}]
    steps:
      - {pod: {vgpu-memory: 10}, untouched: true}

  with HAMi disabled a bare count is a whole card:
    config: {hami: {enabled: false}}
    cluster: [*stock, {quota: {gpumem: 40960}}]
    steps:
      - {pod: {gpu: 1}, charge: [1, 40960, 100], scheduler: default-scheduler}
      - {pod: {gpu: 1}, refused: QuotaExceeded}

  the exempt list replaces the default one:
    config: {exemptNamespaces: [team-a]}
    cluster: [*t4]
    steps:
      - {pod: {gpu: 99, gpucores: 500}, untouched: true}
      - {pod: {gpu: 99, gpucores: 500}, namespace: kube-system, refused: InvalidRequest}

  warn mode admits whatever the reason, and still charges:
    config: {mode: warn}
    cluster: [*t4, {quota: {gpumem: 100}}]
    steps:
      - {pod: {gpu: 1, gpumem: 150}, warns: [exceeded quota]}
      - {pod: *small, warns: [used 150 MiB]}
      - {pod: {gpu: 1, gpucores: 150}, warns: ["150"]}
      - {pod: *small, nodeName: t4, warns: [nodeName]}
      - {pod: {gpu: 7, gpumem: 10}, warns: ["would be refused: never fits"]}

  a namespace label can choose warn mode:
    cluster: [*t4, {namespace: team-a, labels: {gpugate.io/mode: warn}}, {quota: {gpumem: 0}}]
    steps:
      - {pod: *small, warns: [exceeded quota]}

  or enforcement:
    config: {mode: warn}
    cluster: [*t4, {namespace: team-a, labels: {gpugate.io/mode: enforce}}, {quota: {gpumem: 0}}]
    steps:
      - {pod: *small, refused: QuotaExceeded}

  a pod cannot choose its mode, and an unknown word changes nothing:
    cluster: [*t4, {namespace: team-a, labels: {gpugate.io/mode: "off"}}, {quota: {gpumem: 0}}]
    steps:
      - {pod: *small, labels: {gpugate.io/mode: warn}, refused: QuotaExceeded, warns: [gpugate.io/mode=off]}

  policy for Volcano pods:
    cluster: [*a10]
    steps:
      - {pod: *vsmall, nodeName: a10, refused: PolicyViolation}
      - {pod: {}, containers: [{limits: *vsmall, env: *unlimited}], refused: PolicyViolation}
      - {pod: {}, containers: [{limits: *vsmall, securityContext: *root}]}

  no policy for whole cards or KAI shares:
    cluster: [*stock]
    steps:
      - {pod: {}, nodeName: stock, containers: [{limits: {gpu: 1}, env: *unlimited, securityContext: *root}]}
      - {share: {gpu-fraction: 0.5}, nodeName: stock, containers: [{env: *unlimited, securityContext: *root}]}

  the containers that policy looks at:
    cluster: [*t4]
    steps:
      - {pod: *small, initContainers: [{name: tune, securityContext: *root}], refused: PolicyViolation, says: [tune]}
      - {pod: {}, containers: [{limits: *small}, {name: proxy, env: *unlimited, securityContext: {privileged: false}}]}
      - {pod: {}, containers: [{limits: {gpu: 0}, securityContext: *root}], untouched: true}

  each policy has a switch:
    config: {policy: {denyNodeName: false, denyPrivileged: false, denyDisableControl: false}}
    cluster: [*t4]
    steps:
      - {pod: *small, nodeName: t4}
      - {pod: {}, containers: [{limits: *small, securityContext: *root}]}
      - {pod: {}, containers: [{limits: *small, env: *unlimited}]}

  one switch leaves the others on:
    config: {policy: {denyNodeName: false}}
    cluster: [*t4]
    steps:
      - {pod: {}, nodeName: t4, containers: [{limits: *small, securityContext: *root}], refused: PolicyViolation}

  Volcano's allocation annotations are removed too:
    cluster: [*a10]
    steps:
      - pod: *vsmall
        annotations: {volcano.sh/vgpu-ids-new: "a10-0,NVIDIA,10,0:", volcano.sh/vgpu-node: a10, volcano.sh/bind-time: 1}
        annotated: {volcano.sh/vgpu-ids-new: null, volcano.sh/vgpu-node: null, volcano.sh/bind-time: null}

  HAMi's variables and runtime class:
    config: {hami: {runtimeClassName: nvidia, corePolicy: force, overwriteEnv: true}}
    cluster: [*t4]
    steps:
      - pod: {<<: *small, nvidia.com/priority: 0}
        env: {CUDA_TASK_PRIORITY: "0", GPU_CORE_UTILIZATION_POLICY: force, NVIDIA_VISIBLE_DEVICES: null}
        fields: {runtimeClassName: nvidia}
      - {pod: *small, runtimeClassName: kata, fields: {runtimeClassName: kata}, env: {CUDA_TASK_PRIORITY: null}}
      - {pod: {cpu: 1}, env: {NVIDIA_VISIBLE_DEVICES: none}, fields: {runtimeClassName: null}, scheduler: default-scheduler}
      - {pod: {gpu: 0}, env: {NVIDIA_VISIBLE_DEVICES: none}}
      - {pod: {}, containers: [{env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]}], env: {NVIDIA_VISIBLE_DEVICES: [all, none]}}  # The last one wins.

  overwriteEnv hides no card from the other dialects:
    config: {hami: {overwriteEnv: true}}
    cluster: [*stock, *a10]
    steps:
      - {pod: {gpu: 1}, env: {NVIDIA_VISIBLE_DEVICES: null}}
      - {pod: *vsmall, env: {NVIDIA_VISIBLE_DEVICES: null}}
      - {share: {gpu-fraction: 0.5}, env: {NVIDIA_VISIBLE_DEVICES: null}}
