# KAI-Scheduler. A card labelled 40960 MiB is 40900 MiB to KAI, which rounds down to a multiple of 100.
define:
  - &stock {labelled-node: stock}
  - &mixed {nvidia.com/mig.strategy: mixed}
  - &stale {labelled-node: stale, allocatable: {mig-1g.5gb: 0}, labels: *mixed}

cases:
  a fraction is multiplied by the device count:
    cluster: [*stock]
    steps:
      - share: {gpu-fraction: 0.25, gpu-fraction-num-devices: 2}
        charge: [2, 20450, 0]
        limits: {gpu: null}
        annotated: {gpu-fraction: "0.25"}
        fields: {runtimeClassName: null, volumes: null}

  so is gpu-memory:
    cluster: [*stock, {quota: {gpumem: 29999}}]
    steps:
      - {share: {gpu-memory: 10000, gpu-fraction-num-devices: 3}, refused: QuotaExceeded, says: [30000 MiB], charge: [3, 30000, 0]}

  an old memory label is in bytes:
    cluster: [{labelled-node: old, count: 1, memory: 42949672960}]
    steps:
      - {share: {gpu-fraction: 0.5}, charge: [1, 20450, 0]}
      - {share: {gpu-memory: 20480}, charge: [1, 20480, 0], warns: ["no room now: 1 card lacks memory"]}

  shares that make no sense:
    cluster: [*stock]
    steps:
      - {share: {gpu-fraction: NaN}, refused: InvalidRequest, says: [gpu-fraction]}
      - {share: {gpu-fraction: 1.5}, refused: InvalidRequest, says: [gpu-fraction]}
      - {share: {gpu-fraction: 0.5}, with: {gpu: 1}, refused: InvalidRequest, says: [nvidia.com/gpu]}

  the label's full size is more than KAI will give:
    cluster: [*stock]
    steps:
      - {share: {gpu-memory: 40960}, refused: NeverFits, says: ["40900"]}

  a leftover MIG resource of 0 closes nothing:
    cluster: [*stale]
    steps:
      - {share: {gpu-fraction: 0.5}, charge: [1, 20450, 0], placed: stale}
      - {share: {}, with: {gpu: 1}, charge: [1, 40960, 100], placed: stale}

  a leftover MIG resource of 0 offers nothing:
    cluster: [*stale]
    steps:
      - {share: {}, with: {mig-1g.5gb: 1}, charge: [1, 5120, 15], placed: null, warns: [no known card matches]}

  a mixed MIG node takes slices only:
    cluster: [{labelled-node: sliced, count: 1, allocatable: {mig-1g.5gb: 7}, labels: *mixed}]
    steps:
      - {share: {}, with: {mig-1g.5gb: 2}, charge: [2, 10240, 30], placed: sliced}
      - {share: {gpu-memory: 1000}, charge: [1, 1000, 0], placed: null, warns: [no known card matches]}
      - {share: {}, with: {gpu: 1}, placed: null, warns: [no known card matches]}

  a share under another scheduler gets no GPU:
    cluster: [*stock, {quota: {gpumem: 0}}]
    steps:
      - {pod: {cpu: 1}, annotations: {gpu-fraction: 0.5}, untouched: true, warns: [kai-scheduler]}
