# Prices that depend on the size of the card.
define:
  - &t4 {hami-node: t4}
  - &a10 {volcano-node: a10}
  - &mixed [*t4, {hami-node: a100, cards: [A100, A100], labels: {pool: big}}]
  - &half {gpu: 1, gpumem-percentage: 50}

cases:
  a Volcano percentage becomes memory, rounded down for each card:
    cluster: [*a10]
    steps:
      - pod: {vgpu-number: 2, vgpu-memory-percentage: 33}
        charge: [2, 15198, 0]
        limits: {vgpu-memory: 7599, vgpu-memory-percentage: null}
        scheduler: volcano

  the smallest percentage still buys memory:
    cluster: [*a10]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 1}, charge: [1, 230, 0], limits: {vgpu-memory: 230}}

  Volcano's annotation moves into the limits:
    cluster: [*a10]
    steps:
      - pod: {vgpu-number: 1}
        annotations: {volcano.sh/vgpu-memory-percentage: 50}
        charge: [1, 11514, 0]
        limits: {vgpu-memory: 11514, vgpu-memory-percentage: null}

  HAMi's annotation may have spaces and a percent sign:
    cluster: [*t4]
    steps:
      - pod: {gpu: 2}
        annotations: {nvidia.com/gpumem-percentage: " 25% "}
        charge: [2, 7680, 0]
        limits: {gpumem-percentage: 25, gpucores: null}

  an annotation with no container to apply to earns a warning:
    cluster: [*t4]
    steps:
      - pod: {gpu: 1, gpumem: 1000}
        annotations: {nvidia.com/gpumem-percentage: 50}
        charge: [1, 1000, 0]
        limits: {gpumem-percentage: null}
        warns: [nvidia.com/gpumem-percentage]

  a percentage counts against a memory quota:
    cluster: [*t4, {quota: {gpumem: 7000}}]
    steps:
      - {pod: *half, refused: QuotaExceeded, says: [requested 7680 MiB]}

  a bare count is whole cards with all their cores:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 2}, charge: [2, 30720, 200], limits: {gpucores: 100}, scheduler: hami-scheduler}

  a percentage of 0 is the whole card:
    cluster: [*t4, {quota: {gpumem: 1000}}]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 0}, refused: QuotaExceeded, says: [requested 15360 MiB], charge: [1, 15360, 0]}

  with several models the dearest sets the price:
    cluster: [*mixed]
    steps:
      - {pod: *half, charge: [1, 40960, 0]}

  a pod that names its model or node pays for that:
    cluster: [*mixed]
    steps:
      - {pod: *half, annotations: {nvidia.com/use-gputype: t4}, charge: [1, 7680, 0]}
      - {pod: {gpu: 1, gpumem-percentage: 10}, nodeSelector: {kubernetes.io/hostname: t4}, charge: [1, 1536, 0]}

  binding replaces the price with that of the node:
    cluster: [*mixed, {quota: {gpumem: 10000}}, {running: *half, nodeName: t4}]
    steps:
      - {pod: {gpu: 1, gpumem: 2320}}
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [used 10000 MiB]}

  Volcano takes its share of the smallest card:
    cluster: [{volcano-node: v, cards: [{type: NVIDIA X, devmem: 24000}, {type: NVIDIA Y, devmem: 23000}]}]
    steps:
      - {pod: {vgpu-number: 2, vgpu-memory-percentage: 100}, charge: [2, 46000, 0], limits: {vgpu-memory: 23000}, warns: [taken of the smallest]}

  Volcano rounds down in its own units:
    config: {volcano: {memoryFactor: 10}}
    cluster: [{volcano-node: v, cards: [A10], factor: 10}]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 33}, charge: [1, 7590, 0], limits: {vgpu-memory: 759}}

  given both, HAMi takes the MiB and Volcano the percentage:
    cluster: [*t4, *a10]
    steps:
      - {pod: {gpu: 1, gpumem: 1000, gpumem-percentage: 50}, charge: [1, 1000, 0], warns: [nvidia.com/gpumem wins]}
      - {pod: {vgpu-number: 1, vgpu-memory: 1000, vgpu-memory-percentage: 50}, charge: [1, 11514, 0], warns: [volcano.sh/vgpu-memory-percentage wins]}

  a register in the old seven-field form:
    cluster:
      - node: old
        allocatable: {gpu: 10}
        annotations: {hami.io/node-nvidia-register: "GPU-a0,10,15360,100,NVIDIA-Tesla T4,0,true:"}
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 33}, charge: [1, 5068, 0], placed: [old, GPU-a0]}

  under a memory limit an unknown card size is refused:
    cluster: [{quota: {gpumem: 99999}}]
    steps:
      - {pod: *half, refused: UnknownCardSize, charge: null}
      - {pod: {gpu: 1, gpumem: 500}, charge: [1, 500, 0], warns: [no known card matches]}

  with no limit only Volcano needs the card size:
    steps:
      - {pod: *half, charge: null, warns: [no known card matches]}
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 50}, refused: UnknownCardSize}

  a configured pool gives a size before any node exists:
    config: {pools: [{dialect: hami, model: NVIDIA A100-SXM4-80GB, memoryMiB: 81920, cards: 8}]}
    cluster: [{quota: {gpumem: 50000}}]
    steps:
      - {pod: *half, charge: [1, 40960, 0], placed: null, warns: ["no room now: no node with such cards is up"]}
