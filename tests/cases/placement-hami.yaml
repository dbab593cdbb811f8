# HAMi's fit tests and card orders in full. The loads of node n, as slots / cores / MiB:
#   n-0 (NUMA 0) 2/40/7680, score 11     n-1 (NUMA 0) idle
#   n-2 (NUMA 1) 1/10/3840, score 4.5    n-3 (NUMA 1) idle
define:
  - &n
    - {hami-node: n, cards: [T4, T4, {numa: 1}, {numa: 1}]}
    - &on-n0 {running: {gpu: 1, gpumem: 3840, gpucores: 20}, namespace: team-b, nodeName: n, holds: "n-0,NVIDIA,3840,20:;"}
    - *on-n0
    - {running: {gpu: 1, gpumem: 3840, gpucores: 10}, namespace: team-b, nodeName: n, holds: "n-2,NVIDIA,3840,10:;"}
  - &m
    - {hami-node: m}
    - {running: {gpu: 1, gpumem: 3840, gpucores: 100}, namespace: team-b, nodeName: m, holds: "m-0,NVIDIA,3840,100:;"}
  - &one {hami-node: one, cards: [T4]}
  - &ask {gpu: 1, gpumem: 1000}
  - &spread {hami.io/gpu-scheduler-policy: spread}
  - &binpack {hami.io/gpu-scheduler-policy: binpack}
  - &bound {<<: *binpack, nvidia.com/numa-bind: "true"}

cases:
  spread takes the idle card with the higher NUMA id:
    cluster: [*n]
    steps: [{pod: {gpu: 1, gpumem: 4000, gpucores: 20}, annotations: *spread, placed: [n, n-3]}]

  binpack falls back to the second fullest card:
    cluster: [*n]
    steps: [{pod: {gpu: 1, gpumem: 8000, gpucores: 20}, annotations: *binpack, placed: [n, n-2]}]

  an exact fit passes:
    cluster: [*n]
    steps: [{pod: {gpu: 1, gpumem: 7680, gpucores: 20}, annotations: *binpack, placed: [n, n-0]}]

  a whole card must be an idle one:
    cluster: [*n]
    steps: [{pod: {gpu: 1}, annotations: *binpack, charge: [1, 15360, 100], placed: [n, n-3]}]

  numa-bind gives up a NUMA node with too few cards:
    cluster: [*n]
    steps: [{pod: {gpu: 2, gpumem: 8000}, annotations: *bound, placed: [n, n-2, n-3]}]

  binpack with numa-bind starts at the lowest NUMA id:
    cluster: [*n]
    steps: [{pod: {gpu: 2, gpumem: 4000}, annotations: *bound, placed: [n, n-0, n-1]}]

  without numa-bind binpack crosses NUMA nodes:
    cluster: [*n]
    steps: [{pod: {gpu: 2, gpumem: 4000}, annotations: *binpack, placed: [n, n-0, n-2]}]

  spread with numa-bind starts at the highest NUMA id:
    cluster: [*n]
    steps: [{pod: {gpu: 2, gpumem: 4000}, annotations: {nvidia.com/numa-bind: T}, placed: [n, n-2, n-3]}]

  quota for only one of two cards is a refusal:
    cluster: [*n, {quota: {gpumem: 10000}}]
    steps: [{pod: {gpu: 2, gpumem-percentage: 33}, annotations: *spread, refused: QuotaExceeded, says: [10136 MiB]}]

  quota for both cards is enough:
    cluster: [*n, {quota: {gpumem: 10136}}]
    steps: [{pod: {gpu: 2, gpumem-percentage: 33}, annotations: *spread, charge: [2, 10136, 0], placed: [n, n-1, n-3]}]

  the busier node wins, but not its card with no cores left:
    cluster: [*n, *m]
    steps: [{pod: *ask, annotations: *binpack, placed: [m, m-1]}]

  node spread takes the quieter node:
    cluster: [*n, *m]
    steps: [{pod: *ask, annotations: {<<: *binpack, hami.io/node-scheduler-policy: spread}, placed: [n, n-0]}]

  a misspelt node policy is binpack:
    cluster: [*n, *m]
    steps: [{pod: *ask, annotations: {hami.io/node-scheduler-policy: sprad}, placed: m, warns: [sprad, spread]}]

  an empty card policy spreads:
    cluster: [*n]
    steps: [{pod: *ask, annotations: {hami.io/gpu-scheduler-policy: ""}, placed: [n, n-3]}]

  the configured policies are the defaults:
    config: {hami: {placement: {cardPolicy: binpack, nodePolicy: spread}}}
    cluster: [*n, *m]
    steps: [{pod: *ask, placed: [n, n-0]}]

  the numa key can come before the score:
    cluster: [*n]
    steps: [{pod: *ask, annotations: {hami.io/gpu-scheduler-policy: "numa, binpack"}, placed: [n, n-2]}]

  mutex keeps to idle cards:
    cluster: [*n]
    steps:
      - {pod: {gpu: 2, gpumem: 10}, annotations: {hami.io/gpu-scheduler-policy: "binpack,mutex"}, placed: [n, n-1, n-3]}
      - {pod: *ask, annotations: {hami.io/gpu-scheduler-policy: mutex}, placed: null, warns: ["no room now: 4 cards are not idle"]}

  weights change which card is fullest:
    cluster:
      - {hami-node: n}
      - {running: {gpu: 1, gpumem: 100, gpucores: 80}, nodeName: n, holds: "n-0,NVIDIA,100,80:;"}
      - {running: {gpu: 1, gpumem: 6000}, nodeName: n, holds: "n-1,NVIDIA,6000,0:;"}
    steps:
      - {pod: *ask, annotations: {<<: *binpack, hami.io/device-scoring-weights: "slot=1,core=0,memory=3"}, placed: [n, n-1]}
      - {pod: *ask, annotations: *binpack, placed: [n, n-0]}

  unhealthy and cordoned cards take no work:
    cluster: [{hami-node: n, cards: [T4, {health: false}, T4], annotations: {hami.io/device-cordon: "other, n-2"}}]
    steps:
      - {pod: *ask, placed: [n, n-0]}
      - {pod: {gpu: 2, gpumem: 10}, placed: null, warns: ["no room now: 2 cards are unhealthy or cordoned"]}

  a card has only so many slots:
    cluster: [{hami-node: n, cards: [{count: 2}]}]
    steps: [{pod: *ask, placed: n}, {pod: *ask, placed: n}, {pod: *ask, placed: null, warns: ["no room now: 1 card has no free slot"]}]

  cores run out:
    cluster: [*one]
    steps:
      - {pod: {<<: *ask, gpucores: 60}, placed: one}
      - {pod: {<<: *ask, gpucores: 41}, placed: null, warns: [cores]}
      - {pod: {<<: *ask, gpucores: 40}, placed: one}
      - {pod: *ask, placed: null, warns: ["no room now: 1 card lacks cores"]}

  all the cores means no neighbour:
    cluster: [*one]
    steps: [{pod: *ask, placed: one}, {pod: {<<: *ask, gpucores: 100}, placed: null, warns: ["no room now: 1 card is not idle"]}]

  unless the cores are scaled:
    cluster: [{hami-node: n, cards: [{devcore: 200}]}]
    steps: [{pod: *ask, placed: n}, {pod: {<<: *ask, gpucores: 100}, placed: n}]

  a later container sees the picks of an earlier one:
    cluster: [{hami-node: n}]
    steps:
      - pod: {}
        annotations: *binpack
        containers: [{name: a, limits: {gpu: 1, gpumem: 9000}}, {name: b, limits: {gpu: 1, gpumem: 9000}}]
        placed: [n, n-0, n-1]

  a finished pod has left its card:
    cluster: [*one, {running: {gpu: 1, gpumem: 15000}, nodeName: one, holds: "one-0,NVIDIA,15000,0:;", phase: Succeeded}]
    steps: [{pod: *ask, placed: one}]

  a pod holds its cards from the filter on, before it is bound:
    cluster:
      - *one
      - running: {gpu: 1, gpumem: 15000}
        phase: Pending
        annotations: {hami.io/vgpu-node: one, hami.io/vgpu-devices-allocated: "one-0,NVIDIA,15000,0:;"}
    steps: [{pod: *ask, placed: null, warns: ["no room now: 1 card lacks memory"]}]

  a record with no padding belongs to the GPU container:
    cluster:
      - *one
      - {running: {gpu: 1, gpumem: 15000}, initContainers: [{name: fetch}], nodeName: one, holds: "one-0,NVIDIA,15000,0:;"}
    steps: [{pod: *ask, placed: null, warns: ["no room now: 1 card lacks memory"]}]

  a negative record frees nothing:
    cluster:
      - *one
      - {running: {gpu: 1, gpumem: 15000}, nodeName: one, holds: "one-0,NVIDIA,15000,0:;"}
      - {running: {gpu: 1, gpumem: 10}, nodeName: one, holds: "one-0,NVIDIA,-15000,0:;"}
    steps: [{pod: *ask, placed: null, warns: ["no room now: 1 card lacks memory"]}]

  a refused pod takes no room:
    cluster: [*one, {quota: {gpumem: 10000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 10001}, refused: QuotaExceeded}
      - {pod: {gpu: 1, gpumem: 10000}, placed: one}
