# Volcano vGPU: prices, selectors and the forecast. Unless a case says otherwise, node v has two A10 of 23028 MiB.
define:
  - &v {volcano-node: v}
  - &ask {vgpu-number: 1, vgpu-memory: 1000}
  - &loaded
    - {volcano-node: v, cards: [A10, A10, A10]}
    - {running: {vgpu-number: 1, vgpu-memory: 9000}, nodeName: v, holds: "v-1,NVIDIA,9000,0:"}
    - &on-2 {running: {vgpu-number: 1, vgpu-memory: 100}, nodeName: v, holds: "v-2,NVIDIA,100,0:"}
    - *on-2
  - &two-models [*v, {volcano-node: big, cards: [A100]}]

cases:
  memory and cores are for each card:
    cluster: [*v]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory: 4096, vgpu-cores: 30}, charge: [1, 4096, 30], scheduler: volcano}
      - {pod: {vgpu-number: 2, vgpu-memory: 4096, vgpu-cores: 30}, charge: [2, 8192, 60]}

  a count alone is the whole card with no cores:
    cluster: [*v]
    steps: [{pod: {vgpu-number: 1}, charge: [1, 23028, 0], limits: {vgpu-cores: null, vgpu-memory: null}}]

  a percentage of two cards:
    cluster: [*v]
    steps: [{pod: {vgpu-number: 2, vgpu-memory-percentage: 33}, charge: [2, 15198, 0], placed: [v, v-0, v-1]}]

  the percentage replaces the memory:
    cluster: [*v]
    steps:
      - pod: {vgpu-number: 1, vgpu-memory: 1000, vgpu-memory-percentage: 50}
        charge: [1, 11514, 0]
        limits: {vgpu-memory: 11514, vgpu-memory-percentage: null}
        warns: [volcano.sh/vgpu-memory-percentage wins]

  two containers, one with no count:
    cluster: [*v]
    steps:
      - pod: {}
        containers:
          - {name: a, limits: {vgpu-memory: 2000}}
          - {name: b, limits: {vgpu-number: 1, vgpu-memory: 3000, vgpu-cores: 10}}
        charge: [2, 5000, 10]
        limits: [{vgpu-number: 1}, {vgpu-number: 1}]

  cards are registered in the factor's units:
    config: {volcano: {memoryFactor: 10}}
    cluster: [{volcano-node: v, factor: 10}]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 33}, charge: [1, 7590, 0]}
      - {pod: {vgpu-number: 1}, charge: [1, 23020, 0]}
      - {pod: {vgpu-number: 1, vgpu-memory: 2303}, refused: NeverFits}

  a MIG card charges the slice:
    cluster: [{volcano-node: v, cards: [{model: A100-40, mode: mig}]}]
    steps: [{pod: {vgpu-number: 1, vgpu-memory: 6000}, charge: [1, 10240, 0], limits: {vgpu-memory: 6000}}]

  MIG mode with no known geometry is ordinary sharing:
    cluster: [{volcano-node: v, cards: [{model: A10, mode: mig}]}]
    steps: [{pod: {vgpu-number: 1, vgpu-memory: 6000}, charge: [1, 6000, 0]}]

  allocatable counts slots, not cards:
    cluster: [*v]
    steps: [{pod: {vgpu-number: 3, vgpu-memory: 100}, refused: NeverFits, says: ["3", "2"]}]

  all the cores needs an empty card:
    cluster: [*v, {running: {vgpu-number: 2, vgpu-memory: 100}, nodeName: v, holds: "v-0,NVIDIA,100,0:v-1,NVIDIA,100,0:"}]
    steps: [{pod: {vgpu-number: 1, vgpu-memory: 100, vgpu-cores: 100}, charge: [1, 100, 100], placed: null, warns: ["no room now: 2 cards are not idle"]}]

  a sidecar gets no card either:
    cluster: [*v]
    steps: [{pod: *ask, initContainers: [{name: cache, restartPolicy: Always, limits: *ask}], refused: InvalidRequest}]

  the smallest card is the smallest eligible one:
    cluster: [*two-models]
    steps:
      - {pod: &tenth {vgpu-number: 1, vgpu-memory-percentage: 10}, limits: {vgpu-memory: 2302}, warns: [taken of the smallest]}
      - {pod: *tenth, annotations: {nvidia.com/use-gputype: a100}, limits: {vgpu-memory: 8192}}

  an allow list switches the deny list off:
    cluster: [*two-models]
    steps:
      - {pod: {vgpu-number: 1}, annotations: {nvidia.com/nouse-gputype: A100}, charge: [1, 23028, 0]}
      - {pod: {vgpu-number: 1}, annotations: {nvidia.com/use-gputype: A100, nvidia.com/nouse-gputype: A100}, charge: [1, 81920, 0]}

  Volcano's own UUID and mode annotations:
    cluster: [*v]
    steps:
      - {pod: *ask, annotations: {volcano.sh/vgpu-use-gpuuuid: v-0}, placed: [v, v-0]}
      - {pod: *ask, annotations: {volcano.sh/vgpu-nouse-gpuuuid: v-1}, placed: [v, v-0]}
      - {pod: *ask, annotations: {volcano.sh/vgpu-mode: hami-core}, placed: v}
      - {pod: *ask, annotations: {volcano.sh/vgpu-mode: "hami-core,mig"}, placed: null, warns: [no known card matches]}

  a register from before the mode field:
    cluster:
      - node: old
        allocatable: {vgpu-number: 10, vgpu-memory: 23028, vgpu-cores: 100}
        annotations: {volcano.sh/node-vgpu-register: "GPU-aa01,10,23028,NVIDIA-NVIDIA A10,true:"}
    steps: [{pod: {vgpu-number: 1}, charge: [1, 23028, 0]}]

  with no policy the last card comes first:
    cluster: [*loaded]
    steps: [{pod: *ask, placed: [v, v-2]}]

  binpack takes the card with the most memory in use:
    config: {volcano: {placement: {cardPolicy: binpack}}}
    cluster: [*loaded]
    steps: [{pod: *ask, placed: [v, v-1]}]

  spread takes the card with the fewest sharers, then the first:
    config: {volcano: {placement: {cardPolicy: spread}}}
    cluster: [*loaded]
    steps: [{pod: {vgpu-number: 2, vgpu-memory: 1000}, placed: [v, v-0, v-1]}]

  HAMi's policy annotation means nothing here:
    cluster: [*loaded]
    steps: [{pod: *ask, annotations: {hami.io/gpu-scheduler-policy: spread}, placed: [v, v-2]}]

  health is not looked at:
    cluster: [{volcano-node: v, cards: [{model: A10, health: false}]}]
    steps: [{pod: *ask, placed: [v, v-0]}]

  both containers of a record count on their card:
    cluster:
      - {volcano-node: v, cards: [A10]}
      - running: &much {vgpu-number: 1, vgpu-memory: 11500}
        containers: [{name: a, limits: *much}, {name: b, limits: *much}]
        nodeName: v
        holds: "v-0,NVIDIA,11500,0:;v-0,NVIDIA,11500,0:"
    steps: [{pod: *ask, placed: null, warns: [28 MiB]}]
