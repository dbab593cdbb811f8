# Reading a request: units, ranges, dialects, policy and never-fits.
define:
  - &t4 {hami-node: t4}
  - &a10 {volcano-node: a10}
  - &stock {labelled-node: stock}
  - &small {gpu: 1, gpumem: 10}

cases:
  decimal suffixes and exponents are plain numbers:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem: 3k}, charge: [1, 3000, 0]}
      - {pod: {gpu: 1, gpumem: "2e3"}, charge: [1, 2000, 0]}

  memory in bytes is rewritten as MiB:
    cluster: [*t4, *a10]
    steps:
      - {pod: {gpu: 1, gpumem: 4Gi}, charge: [1, 4096, 0], limits: {gpumem: 4096}, warns: [4Gi, "4096"]}
      - {pod: {vgpu-number: 1, vgpu-memory: 1536Mi}, charge: [1, 1536, 0], limits: {vgpu-memory: 1536}, warns: [changed to 1536]}

  memory in G is refused as ambiguous:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem: 10G}, refused: InvalidRequest, says: [MiB, 10G, main, nvidia.com/gpumem]}

  huge numbers are refused and never wrap:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem: 100, gpucores: 4294967296}, refused: InvalidRequest}
      - {pod: {gpu: "1e30", gpumem: 100}, refused: InvalidRequest}
      - {pod: {gpu: 2, gpumem: 9223372036854775807}, refused: InvalidRequest}

  values out of range:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 120}, refused: InvalidRequest, says: ["100", "120"]}
      - {pod: {gpu: 2, gpumem: 10, gpucores: 160}, refused: InvalidRequest, says: ["100", "160"]}
      - {pod: {gpu: 0.5}, refused: InvalidRequest}
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem-percentage: half}, refused: InvalidRequest, says: [half]}

  memory alone gets one card:
    cluster: [*t4, *a10]
    steps:
      - {pod: {gpumem: 3000}, charge: [1, 3000, 0], limits: {gpu: 1, gpucores: null}}
      - {pod: {vgpu-memory: 2000}, charge: [1, 2000, 0], limits: {vgpu-number: 1}}

  a container with a count of 0 wants no GPU:
    cluster: [*t4, {quota: {gpumem: 0}}]
    steps:
      - {pod: {gpu: 0, gpumem: 1000}, untouched: true}

  a bare count with no HAMi node is whole cards:
    cluster: [*stock]
    steps:
      - {pod: {gpu: 2}, charge: [2, 81920, 200], limits: {gpucores: null}, scheduler: default-scheduler}

  a bare count that selects a stock node is not sent to HAMi:
    cluster: [*t4, *stock]
    steps:
      - pod: {gpu: 1}
        nodeSelector: {kubernetes.io/hostname: stock}
        charge: [1, 40960, 100]
        limits: {gpucores: null}
        scheduler: default-scheduler

  a bare count with a nodeName is a whole card of that node:
    cluster: [*t4, {labelled-node: stock}]
    steps:
      - {pod: {gpu: 1}, nodeName: stock, charge: [1, 40960, 100], alone: true}
      - {pod: {gpu: 1}, nodeName: t4, refused: PolicyViolation, says: [nodeName]}  # HAMi's plugin would fail it.

  kube-system is left alone:
    cluster: [*t4, {quota: {gpumem: 0}, namespace: kube-system}]
    steps:
      - {pod: {gpu: 1}, namespace: kube-system, untouched: true}

  a memory quota may be written in Gi:
    cluster: [*t4, {quota: {gpumem: 1Gi}}]
    steps:
      - {pod: {gpu: 1, gpumem: 1024}}
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [limit 1024 MiB]}

  HAMi and Volcano resources in one pod:
    cluster: [*t4, *a10]
    steps:
      - pod: {}
        containers: [{name: a, limits: *small}, {name: b, limits: {vgpu-number: 1, vgpu-memory: 10}}]
        refused: InvalidRequest

  Volcano gives an init container no card:
    cluster: [*a10]
    steps:
      - pod: {cpu: 1}
        initContainers: [{name: fetch, limits: {vgpu-number: 1, vgpu-memory: 10}}]
        refused: InvalidRequest
        says: [fetch]

  memory in an annotation is not read:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem: 2000}, charge: [1, 15360, 100], warns: [nvidia.com/gpumem]}

  a resource name that is nearly right:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumemory: 2000}, charge: [1, 15360, 100], warns: [nvidia.com/gpumemory]}

  a nodeName would skip the scheduler:
    cluster: [*t4]
    steps:
      - {pod: *small, nodeName: t4, refused: PolicyViolation, says: [nodeName, ffinity]}

  any privileged container sees every card:
    cluster: [*t4]
    steps:
      - pod: {}
        containers: [{limits: *small}, {name: debug, securityContext: {privileged: true}}]
        refused: PolicyViolation
        says: [debug]

  the variable that turns the limiter off:
    cluster: [*t4]
    steps:
      - pod: {}
        containers: [{limits: *small, env: [{name: CUDA_DISABLE_CONTROL, value: "true"}]}]
        refused: PolicyViolation
        says: [CUDA_DISABLE_CONTROL]

  an allocation record copied from a live pod is removed:
    cluster: [*t4]
    steps:
      - pod: *small
        annotations: {hami.io/vgpu-devices-allocated: "t4-0,NVIDIA,10,0:;", hami.io/bind-phase: success, team: vision}
        annotated: {hami.io/vgpu-devices-allocated: null, hami.io/bind-phase: null, team: vision}

  a field newer than gpugate is kept:
    cluster: [*t4]
    steps:
      - {pod: *small, notInventedYet: {a: 1}, charge: [1, 10, 0]}

  no node has that many cards:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 7, gpumem: 3000}, refused: NeverFits, says: ["7", "2"]}

  no card has that much memory:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 2, gpumem: 24000}, refused: NeverFits, says: ["24000", "15360"]}

  neverFits can be a warning:
    config: {neverFits: warn}
    cluster: [*t4]
    steps:
      - {pod: {gpu: 2, gpumem: 24000}, charge: [2, 48000, 0], warns: ["15360"], placed: null}

  a model that no node has:
    cluster: [*t4]
    steps:
      - {pod: *small, annotations: {nvidia.com/use-gputype: H100}, warns: [Tesla T4], placed: null}

  a register on a node with no allocatable GPU is stale:
    cluster: [*t4, {hami-node: drained, cards: [A100], allocatable: {gpu: 0}}]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 7680, 0]}

  an unreadable register affects only its node:
    cluster: [*t4, {node: bad, allocatable: {gpu: 10}, annotations: {hami.io/node-nvidia-register: "[{"}}]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 7680, 0]}
