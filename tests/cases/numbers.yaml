# The edges of the quantity grammar and of each range, and the defaults for what is left out.
define:
  - &t4 {hami-node: t4}
  - &a10 {volcano-node: a10}

cases:
  other ways to write a whole number:
    cluster: [*t4]
    steps:
      - {pod: {gpu: "+1", gpumem: "007"}, charge: [1, 7, 0]}
      - {pod: {gpu: 2000m, gpumem: 1.5k}, charge: [2, 3000, 0]}
      - {pod: {gpu: "1.0", gpumem: "1E3"}, charge: [1, 1000, 0]}

  bytes round up to a whole unit:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem: 1.5Gi}, charge: [1, 1536, 0], limits: {gpumem: 1536}, warns: [changed to 1536]}
      - {pod: {gpu: 1, gpumem: 0.5Ti}, refused: NeverFits, says: ["524288"], warns: [changed to 524288]}
      - {pod: {gpu: 1, gpumem: 1Ti}, refused: InvalidRequest, says: ["1000000"]}

  bytes are rewritten in the factor's units:
    config: {hami: {memoryFactor: 1000}}
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem: 4Gi}, charge: [1, 5000, 0], limits: {gpumem: 5}, warns: [changed to 5]}

  memory that cannot be meant as MiB:
    steps:
      - {pod: {gpu: 1, gpumem: 999999}, charge: [1, 999999, 0], warns: [no known card matches]}
      - {pod: {gpu: 1, gpumem: 1000000}, refused: InvalidRequest}
      - {pod: {gpu: 1, gpumem: 500M}, refused: InvalidRequest}
      - {pod: {gpu: 1, gpumem: 4Ki}, refused: InvalidRequest, says: [4Ki]}
      - {pod: {gpu: 1, gpumem: 4294967296}, refused: InvalidRequest, says: ["4096"]}

  the largest count is 1024:
    steps:
      - {pod: {gpu: 1024, gpumem: 1}, charge: [1024, 1024, 0], warns: [no known card matches]}
      - {pod: {gpu: 1025, gpumem: 1}, refused: InvalidRequest, says: ["1024"]}

  negatives, fractions and words:
    cluster: [*t4, *a10]
    steps:
      - {pod: {gpu: -1}, refused: InvalidRequest}
      - {pod: {gpu: 1, gpumem: -100}, refused: InvalidRequest}
      - {pod: {gpu: 1, gpumem: 100.5}, refused: InvalidRequest}
      - {pod: {gpu: 1, gpumem: 100, gpucores: 500m}, refused: InvalidRequest}
      - {pod: {gpu: 1, gpumem: 4GB}, refused: InvalidRequest, says: [4GB]}
      - {pod: {gpu: 1, gpumem: ""}, refused: InvalidRequest}
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 101}, refused: InvalidRequest}
      - {pod: {vgpu-number: 1, vgpu-cores: 101}, refused: InvalidRequest}

  percentage annotations out of range:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem-percentage: 101}, refused: InvalidRequest, says: ["100"]}
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem-percentage: -5}, refused: InvalidRequest}
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem-percentage: 12.5%}, refused: InvalidRequest}

  a request needs an equal limit:
    cluster: [*t4]
    steps:
      - {pod: {}, containers: [{requests: {gpu: 1}}], refused: InvalidRequest, says: [nvidia.com/gpu, limit]}
      - {pod: {}, containers: [{limits: {gpu: 1, gpumem: 200}, requests: {gpumem: 100}}], refused: InvalidRequest}
      - {pod: {}, containers: [{limits: {gpu: 1, gpumem: 2k}, requests: {gpumem: 2000}}], charge: [1, 2000, 0]}

  HAMi's default for cores:
    cluster: [*t4]
    steps:
      - {pod: {gpucores: 30}, charge: [1, 15360, 30], limits: {gpu: 1}}
      - {pod: {gpu: 1, gpumem: 0}, charge: [1, 15360, 0], limits: {gpucores: null}}
      - {pod: {gpu: 1, gpumem-percentage: 100}, charge: [1, 15360, 100], limits: {gpucores: 100}, warns: ["no room now: 2 cards lack memory"]}
      - {pod: {gpu: 1, gpumem: 1000, gpumem-percentage: 100}, charge: [1, 1000, 100], limits: {gpucores: 100}, warns: [nvidia.com/gpumem wins, "no room now: 2 cards lack memory"]}
      - {pod: {gpu: 1}, annotations: {nvidia.com/gpumem-percentage: 100}, charge: [1, 15360, 100], limits: {gpucores: 100}, warns: ["no room now: 2 cards lack memory"]}
      - {pod: {gpu: 1, gpucores: 0}, charge: [1, 15360, 0], limits: {gpucores: 0}, warns: ["no room now: 2 cards lack memory"]}

  configured defaults make a bare count a slice:
    config: {hami: {defaultMemory: 2000, defaultCores: 10}}
    cluster: [*t4]
    steps:
      - {pod: {gpu: 2}, charge: [2, 4000, 20]}
      - {pod: {gpu: 1, gpumem: 0}, charge: [1, 2000, 10]}
      - {pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 7680, 10]}

  the factor does not scale a percentage:
    config: {hami: {memoryFactor: 1024}}
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 50}, charge: [1, 7680, 0]}

  the annotation reaches each unsized GPU container:
    cluster: [*t4]
    steps:
      - pod: {}
        annotations: {nvidia.com/gpumem-percentage: 10}
        containers: [{name: a, limits: {gpu: 1}}, {name: b, limits: {gpu: 1, gpumem: 100}}, {name: c, limits: {cpu: 1}}]
        initContainers: [{name: d, limits: {gpu: 1}}]
        charge: [2, 1636, 0]
        limits: [{gpumem-percentage: 10}, {gpumem-percentage: null}, {gpumem-percentage: null}, {gpumem-percentage: 10}]

  the annotation alone makes no GPU pod:
    cluster: [*t4]
    steps:
      - {pod: {cpu: 1}, annotations: {nvidia.com/gpumem-percentage: 10}, untouched: true, warns: [applies to no container]}

  Volcano drops a percentage of 0:
    cluster: [*a10]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 0}, charge: [1, 23028, 0], limits: {vgpu-memory-percentage: null}}
      - pod: {vgpu-number: 1, vgpu-memory: 500, vgpu-memory-percentage: 0}
        charge: [1, 500, 0]
        limits: {vgpu-memory: 500, vgpu-memory-percentage: null}

  a Volcano percentage is at least one unit:
    config: {volcano: {memoryFactor: 1024}}
    cluster: [{volcano-node: a10, factor: 1024}]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory-percentage: 1}, charge: [1, 1024, 0], limits: {vgpu-memory: 1}}
