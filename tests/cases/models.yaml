# Limits on one model, and the steering that follows from them.
define:
  - &t4 {hami-node: t4, labels: {nvidia.com/gpu.product: Tesla-T4}}
  - &h100 {hami-node: h100, cards: [H100, H100], labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}}
  - &stock-t4 {labelled-node: stock-t4, memory: 15360, labels: {nvidia.com/gpu.product: Tesla-T4}}
  - &stock-h100 {labelled-node: stock-h100, memory: 81559, labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}}
  - &no-h100 {quota: {gpugate.io/devices.h100: 0}}
  - &on-t4 {nvidia.com/gpu.product: Tesla-T4}
  - &on-h100 {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  - &to-t4 {nvidia.com/gpu.product: [Tesla-T4]}
  - &steered [steered to]
  - &mig
    node: mig
    allocatable: {mig-1g.5gb: 7}
    labels: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB, nvidia.com/mig.strategy: mixed}

cases:
  a model's memory counts on its cards alone:
    cluster: [*t4, *h100, {quota: {gpugate.io/memory.h100: 8Gi}}]
    steps:
      - pod: {gpu: 2, gpumem: 4097}
        nodeSelector: *on-h100
        refused: QuotaExceeded
        says: ["gpugate.io/memory.h100: requested 8194 MiB (2 GPUs x 4097 MiB)"]
      - {pod: {gpu: 2, gpumem: 4096}, nodeSelector: *on-h100}
      - {pod: {gpu: 1, gpumem: 15000}, nodeSelector: *on-t4}

  and so do its cores:
    cluster: [*t4, *h100, {quota: {gpugate.io/cores.H100: 50}}]
    steps:
      - {pod: {gpu: 1, gpumem: 10, gpucores: 51}, nodeSelector: *on-h100, refused: QuotaExceeded}
      - {pod: {gpu: 1, gpumem: 10, gpucores: 51}, nodeSelector: *on-t4}

  a card is of a model if it has all its words:
    cluster:
      - {hami-node: a100, cards: [A100]}
      - {quota: {gpugate.io/devices.a10: 0, gpugate.io/devices.a100-40gb: 0, gpugate.io/devices.80GB_a100: 1}}
    steps:
      - {pod: {gpu: 1, gpumem: 10}}
      - {pod: {gpu: 1, gpumem: 10}, refused: QuotaExceeded, says: [80GB_a100], omits: ["a10:", 40gb]}

  one key counts every dialect:
    cluster:
      - {hami-node: hami, cards: [A10]}
      - {volcano-node: volcano}
      - {labelled-node: stock, memory: 23028, labels: {nvidia.com/gpu.product: NVIDIA-A10, pool: stock}}
      - {quota: {gpugate.io/devices.a10: 4}}
    steps:
      - {pod: {gpu: 1, gpumem: 10}}
      - {pod: {vgpu-number: 1, vgpu-memory: 10}}
      - {share: {gpu-fraction: "0.5"}, nodeSelector: {pool: stock}}
      - {pod: {gpu: 1}, nodeSelector: {pool: stock}}
      - {pod: {vgpu-number: 1, vgpu-memory: 10}, refused: QuotaExceeded, says: [used 4 GPUs]}

  an unbound pod is charged to every model, at that model's price:
    cluster: [*t4, *h100, {quota: {gpugate.io/memory.t4: 4000Mi}}, {running: {gpu: 1, gpumem-percentage: 25}, phase: Pending}]
    steps:
      - {pod: {gpu: 1, gpumem: 161}, nodeSelector: *on-t4, refused: QuotaExceeded, says: [used 3840 MiB]}
      - {pod: {gpu: 1, gpumem: 160}, nodeSelector: *on-t4}

  a bound pod is charged to its own:
    cluster: [*t4, *h100, {quota: {gpugate.io/memory.t4: 4000Mi}}, {running: {gpu: 1, gpumem-percentage: 25}, nodeName: h100}]
    steps:
      - {pod: {gpu: 1, gpumem: 4000}, nodeSelector: *on-t4}
      - {pod: {gpu: 1, gpumem: 1}, nodeSelector: *on-t4, refused: QuotaExceeded}

  a pod on a node that is not known is charged to every model:
    cluster: [*t4, *h100, {quota: {gpugate.io/devices.h100: 1}}, {running: {gpu: 1, gpumem: 10}, nodeName: unseen}]
    steps:
      - {pod: {gpu: 1, gpumem: 10}, nodeSelector: *on-h100, refused: QuotaExceeded, says: [used 1 GPU]}

  a pod on a node that has since lost cards is still charged to its model:
    cluster: [*t4, *h100, {quota: {gpugate.io/devices.h100: 4}}, {running: {gpu: 4, gpumem: 10}, nodeName: h100}]
    steps:
      - {pod: {gpu: 1, gpumem: 10}, nodeSelector: *on-h100, refused: QuotaExceeded, says: [used 4 GPUs]}

  a union counts a pod once, whichever of its models that may get:
    config: {models: {any: [t4, h100]}}
    cluster:
      - [*t4, *h100, {budget: {gpugate.io/devices.any: 2}}]
      - [{namespace: team-a, labels: {team: research}}, {namespace: team-b, labels: {team: research}}]
    steps:
      - {pod: {gpu: 1, gpumem: 10}}
      - {pod: {gpu: 1, gpumem: 10}, nodeSelector: *on-t4}
      - {pod: {gpu: 1, gpumem: 10}, nodeSelector: *on-h100, namespace: team-b, refused: QuotaExceeded, says: [used 2 GPUs]}

  and counts both cards of a pod that takes one of each:
    config: {models: {any: [t4, h100]}}
    cluster: [{hami-node: both, cards: [H100, T4]}, {quota: {gpugate.io/devices.any: 1}}]
    steps:
      - {pod: {gpu: 2, gpumem: 10}, refused: QuotaExceeded, says: [requested 2 GPUs]}

  a slice counts for its profile, and for the card that it is cut from:
    cluster: [*mig, {quota: {mig-1g.5gb: 3, gpugate.io/memory.a100: 10Gi}}]
    steps:
      - {pod: {mig-1g.5gb: 4}, refused: QuotaExceeded, says: [limits.nvidia.com/mig-1g.5gb]}
      - {pod: {mig-1g.5gb: 2}}
      - {pod: {mig-1g.5gb: 1}, refused: QuotaExceeded, says: [memory.a100], omits: [limits.nvidia.com]}

  a budget counts slices by profile:
    cluster: [*mig, {namespace: team-a, labels: {team: research}}, {budget: {mig-1g.5gb: 2}}]
    steps:
      - {pod: {mig-1g.5gb: 2}}
      - {pod: {mig-1g.5gb: 1}, refused: QuotaExceeded, says: ["exceeded budget: research, limits.nvidia.com/mig-1g.5gb"]}

  a pod that asks for a model with no node yet is charged to it:
    config: {unknownCardMiB: 81920}
    cluster: [*t4, *no-h100]
    steps:
      - {pod: {gpu: 1}, nodeSelector: *on-h100, refused: QuotaExceeded, says: [devices.h100], warns: [no known card matches]}
      - pod: {gpu: 1, gpumem: 10}
        annotations: {nvidia.com/use-gputype: H100}
        refused: QuotaExceeded
        warns: [no known card matches]

  so is one that waits for a node whose plugin is not up, or that runs on one:
    config: {unknownCardMiB: 81920}
    cluster:
      - [*stock-t4, {quota: {gpugate.io/devices.h100: 2}}]
      - {node: starting, allocatable: {gpu: 0}, labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, pool: big}}
      - {running: {gpu: 2}, nodeName: starting, schedulerName: default-scheduler}
    steps:
      - {pod: {gpu: 1}, nodeSelector: {pool: big}, refused: QuotaExceeded, says: [used 2 GPUs], warns: [no known card matches]}
      - {pod: {google.com/tpu: 1}, warns: [no known card matches]}

  and one that waits for a larger node than any is charged to the models that there are:
    config: {neverFits: warn}
    cluster: [*stock-t4, *stock-h100, *no-h100]
    steps:
      - {pod: {gpu: 8}, refused: QuotaExceeded, says: [devices.h100], warns: [never fits]}
      - {pod: {gpu: 8}, nodeSelector: *on-t4, warns: [never fits]}

  a pool's model counts before it has a node:
    config: {pools: [{dialect: hami, model: NVIDIA H100 80GB HBM3, memoryMiB: 81559, cards: 8}]}
    cluster: [*t4, *no-h100]
    steps:
      - {pod: {gpu: 1, gpumem: 10}, steered: *to-t4, warns: *steered}

  a pod that takes any card is steered once the model is used up:
    cluster: [*t4, *h100, {quota: {gpugate.io/devices.h100: 1}}]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 40779, 0]}
      - pod: {gpu: 1, gpumem-percentage: 50}
        charge: [1, 7680, 0]
        steered: *to-t4
        annotated: {nvidia.com/use-gputype: null}
        placed: t4
        warns: ["steered to NVIDIA-Tesla T4, since quota budget has 0 GPUs of gpugate.io/devices.h100 left"]

  whole cards and KAI's shares are steered alike:
    cluster: [*stock-t4, *stock-h100, *no-h100]
    steps:
      - {pod: {gpu: 1}, charge: [1, 15360, 100], steered: *to-t4, warns: *steered}
      - {share: {gpu-fraction: "0.5"}, charge: [1, 7650, 0], steered: *to-t4, warns: *steered}

  every term of the pod's own affinity gets the label, but for an empty one:
    cluster: [*stock-t4, *stock-h100, *no-h100]
    steps:
      - pod: {gpu: 1}
        requires: [[{key: zone, operator: DoesNotExist}], [{key: nvidia.com/gpu.count, operator: Gt, values: ["1"]}]]
        steered: *to-t4
        warns: *steered
      - pod: {gpu: 1}
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - {matchFields: [{key: metadata.name, operator: In, values: [stock-h100]}]}
                - {}
                - {matchFields: [{key: metadata.name, operator: In, values: [stock-t4]}]}
        steered: *to-t4
        warns: *steered
      - pod: {gpu: 1}
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, preference: {matchExpressions: [{key: zone, operator: Exists}]}}
        steered: *to-t4
        warns: *steered

  a cloud's own label serves as well:
    cluster:
      - {node: l4, allocatable: {gpu: 1}, labels: {cloud.google.com/gke-accelerator: nvidia-l4}}
      - {node: h100, allocatable: {gpu: 8}, labels: {cloud.google.com/gke-accelerator: nvidia-h100-80gb}}
      - *no-h100
    steps:
      - {pod: {gpu: 1}, steered: {cloud.google.com/gke-accelerator: [nvidia-l4]}, warns: *steered}

  steering can bring a pod within a limit that is on no model:
    cluster: [*t4, *h100, {quota: {gpugate.io/devices.h100: 0, gpugate.io/memory: 8Gi}}]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 50}, steered: *to-t4, warns: *steered}
      - {pod: {gpu: 1, gpumem-percentage: 50}, refused: QuotaExceeded, says: ["gpugate.io/memory: requested 7680"], warns: *steered}

  a bare count stays with the stock plugin if only that has a model with room:
    cluster: [*h100, *stock-t4, *no-h100]
    steps:
      - {pod: {gpu: 1}, scheduler: default-scheduler, charge: [1, 15360, 100], steered: *to-t4, warns: *steered}

  on a node with both models the annotation picks the card:
    cluster: [{hami-node: both, cards: [H100, T4]}, *no-h100]
    steps:
      - pod: {gpu: 1, gpumem-percentage: 50}
        charge: [1, 7680, 0]
        annotated: {nvidia.com/use-gputype: NVIDIA-Tesla T4}
        placed: [both, both-1]
        warns: *steered

  a name that is part of a longer one needs that excluded, and the pod's own list is narrowed:
    cluster: [{hami-node: three, cards: [A100, A10, T4]}, {quota: {gpugate.io/devices.a100: 0}}]
    steps:
      - pod: {gpu: 1, gpumem: 10}
        annotations: {nvidia.com/use-gputype: A10, nvidia.com/nouse-gputype: V100}
        annotated: {nvidia.com/use-gputype: NVIDIA A10, nvidia.com/nouse-gputype: "NVIDIA A100-SXM4-80GB,V100"}
        placed: [three, three-1]
        warns: *steered

  Volcano is held by exclusions alone, and its percentage is of the cards that are left:
    cluster: [{volcano-node: three, cards: [A100, A10, T4]}, {quota: {gpugate.io/devices.a100: 0, gpugate.io/devices.t4: 0}}]
    steps:
      - pod: {vgpu-number: 1, vgpu-memory-percentage: 50}
        annotations: {nvidia.com/use-gputype: NVIDIA}
        annotated: {nvidia.com/use-gputype: null, nvidia.com/nouse-gputype: "NVIDIA A100-SXM4-80GB,NVIDIA-Tesla T4"}
        limits: {vgpu-memory: 11514}
        warns: *steered

  where that would not fit, its percentage stays that of the smallest card:
    cluster:
      - [{volcano-node: small, cards: [T4]}, {volcano-node: large, cards: [H100]}]
      - {quota: {gpugate.io/devices.t4: 0, gpugate.io/memory.h100: 10Gi}}
    steps:
      - pod: {vgpu-number: 1, vgpu-memory-percentage: 50}
        annotated: {nvidia.com/use-gputype: NVIDIA H100 80GB HBM3}
        limits: {vgpu-memory: 7680}
        warns: [steered to, was taken of the smallest]

  a pod that only the full model can hold is refused:
    cluster: [*t4, *h100, *no-h100]
    steps:
      - {pod: {gpu: 1, gpumem: 15361}, refused: QuotaExceeded, says: [devices.h100, No other model]}

  a pod that chose the full model is told what would fit:
    cluster: [*t4, *h100, *no-h100]
    steps:
      - pod: {gpu: 1, gpumem: 10}
        nodeSelector: *on-h100
        refused: QuotaExceeded
        says: ["It would fit on NVIDIA-Tesla T4, without its nodeSelector nvidia.com/gpu.product."]
      - pod: {gpu: 1, gpumem: 10}
        annotations: {nvidia.com/use-gputype: H100}
        refused: QuotaExceeded
        says: [without its annotation nvidia.com/use-gputype]
      - pod: {gpu: 1, gpumem: 10}
        requires: [[{key: nvidia.com/gpu.product, operator: NotIn, values: [Tesla-T4]}]]
        refused: QuotaExceeded
        says: [without its node affinity on nvidia.com/gpu.product]

  a pod that cannot be confined for certain is refused:
    cluster: [{hami-node: both, cards: [H100, T4]}, *no-h100]
    steps:
      - pod: {gpu: 1, gpumem: 10}
        schedulerName: another
        refused: QuotaExceeded
        says: ["There is room on NVIDIA-Tesla T4, but this pod cannot be kept there for certain"]

  no pod is steered to nodes that would never take it:
    cluster:
      - [*h100, *no-h100]
      - {hami-node: t4, labels: *on-t4, taints: [{key: reserved, effect: NoSchedule}]}
    steps:
      - {pod: {gpu: 1, gpumem: 10}, refused: QuotaExceeded, says: [tolerate their taints]}
      - {pod: {gpu: 1, gpumem: 10}, tolerations: [{key: reserved, operator: Exists}], steered: *to-t4, warns: *steered}

  a workload is judged as its pods will be steered:
    cluster: [*t4, *h100, *no-h100]
    steps:
      - {workload: Deployment, replicas: 2, of: {pod: {gpu: 1, gpumem: 10}}, warns: [its pods will be steered to NVIDIA-Tesla T4]}
      - {workload: Deployment, of: {pod: {gpu: 1, gpumem: 10}, nodeSelector: *on-h100}, refused: QuotaExceeded}

  its replicas are counted against a model only if they have no other:
    cluster: [*t4, *h100, {quota: {gpugate.io/devices.h100: 2}}]
    steps:
      - {workload: Job, replicas: 3, of: {pod: {gpu: 1, gpumem: 10}}}
      - {workload: Job, replicas: 3, of: {pod: {gpu: 1, gpumem: 10}, nodeSelector: *on-h100}, warns: [only 2 of 3 pods]}

  or if every model has a limit:
    cluster: [*t4, *h100, {quota: {gpugate.io/devices.h100: 1, gpugate.io/devices.t4: 2}}]
    steps:
      - {workload: Job, replicas: 3, of: {pod: {gpu: 1, gpumem: 10}}}
      - {workload: Job, replicas: 4, of: {pod: {gpu: 1, gpumem: 10}}, warns: [at most 3 of 4 pods fit]}

  warn mode steers nothing, and says what enforcing would do:
    cluster: [*t4, *h100, *no-h100, {namespace: team-a, labels: {gpugate.io/mode: warn}}]
    steps:
      - {pod: {gpu: 1, gpumem: 10}, warns: ["if enforced: steered to NVIDIA-Tesla T4"]}

  nor is a pod steered that is exempt from quota:
    config: {exemptions: [{namespace: team-a, from: [quota]}]}
    cluster: [*t4, *h100, *no-h100]
    steps:
      - {pod: {gpu: 1, gpumem: 10}}

  only that model's nodes need a size for a limit on its memory:
    cluster:
      - {node: odd, allocatable: {gpu: 1}, labels: {nvidia.com/gpu.product: Odd-X1}}
      - [*stock-t4, {quota: {gpugate.io/memory.t4: 100Gi}}, {quota: {gpugate.io/memory.x1: 100Gi}, name: b, namespace: team-b}]
    steps:
      - {pod: {gpu: 1}, warns: [does not say how much memory]}
      - {pod: {gpu: 1}, namespace: team-b, refused: UnknownCardSize, says: [gpugate.io/memory.x1]}
