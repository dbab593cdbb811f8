# HAMi's choice of card and node.
define:
  - &across {hami-node: n, cards: [{numa: 0}, {numa: 1}]}
  - &single {hami-node: n, cards: [T4]}
  - &much-on-0 {running: {gpu: 1, gpumem: 8000}, nodeName: n, holds: "n-0,NVIDIA,8000,0:;"}
  - &much-on-1 {running: {gpu: 1, gpumem: 8000}, nodeName: n, holds: "n-1,NVIDIA,8000,0:;"}
  - &little-on-0 {running: {gpu: 1, gpumem: 1000}, nodeName: n, holds: "n-0,NVIDIA,1000,0:;"}
  - &little-on-1 {running: {gpu: 1, gpumem: 1000}, nodeName: n, holds: "n-1,NVIDIA,1000,0:;"}
  - &ask {gpu: 1, gpumem: 1000}
  - &spread {hami.io/gpu-scheduler-policy: spread}
  - &binpack {hami.io/gpu-scheduler-policy: binpack}

cases:
  spread takes an idle card on the lower NUMA node:
    cluster: [*across, *much-on-1]
    steps: [{pod: *ask, annotations: *spread, placed: [n, n-0]}]

  spread takes an idle card on the higher NUMA node:
    cluster: [*across, *much-on-0]
    steps: [{pod: *ask, annotations: *spread, placed: [n, n-1]}]

  binpack takes the fuller card on the lower NUMA node:
    cluster: [*across, *much-on-0, *little-on-1]
    steps: [{pod: *ask, annotations: *binpack, placed: [n, n-0]}]

  binpack takes the fuller card on the higher NUMA node:
    cluster: [*across, *little-on-0, *much-on-1]
    steps: [{pod: *ask, annotations: *binpack, placed: [n, n-1]}]

  at equal scores the higher NUMA node wins:
    cluster: [{hami-node: n, cards: [{numa: 1}, {numa: 0}]}]
    steps: [{pod: *ask, annotations: *binpack, placed: [n, n-0]}]

  with no policy cards are spread:
    cluster: [*across, *much-on-1]
    steps: [{pod: *ask, placed: [n, n-0]}]

  a misspelt policy spreads, with a warning:
    cluster: [*across, *much-on-1]
    steps: [{pod: *ask, annotations: {hami.io/gpu-scheduler-policy: binpak}, placed: [n, n-0], warns: [binpak, binpack]}]

  binpack passes over a card that is one MiB short:
    cluster:
      - {hami-node: n, cards: [T4, T4, {numa: 1}]}
      - *much-on-0
      - {running: {gpu: 1, gpumem: 2000}, nodeName: n, holds: "n-2,NVIDIA,2000,0:;"}
    steps: [{pod: {gpu: 1, gpumem: 7361}, annotations: *binpack, placed: [n, n-2]}]

  numa-bind needs the cards on one NUMA node:
    cluster: [*across]
    steps:
      - {pod: {gpu: 2, gpumem: 10}, annotations: {nvidia.com/numa-bind: "true"}, refused: NeverFits, says: [NUMA]}
      - {pod: {gpu: 2, gpumem: 10}, annotations: {nvidia.com/numa-bind: "false"}, placed: [n, n-0, n-1]}

  a full cluster means waiting, not refusal:
    cluster: [*single, {running: {gpu: 1, gpumem: 15000}, nodeName: n, holds: "n-0,NVIDIA,15000,0:;"}]
    steps: [{pod: *ask, charge: [1, 1000, 0], placed: null, warns: [memory, 360 MiB]}]

  each admitted pod takes room from the next:
    cluster: [*single]
    steps:
      - {pod: {gpu: 1, gpumem: 10000}, placed: n}
      - {pod: {gpu: 1, gpumem: 10000}, placed: null, warns: ["no room now: 1 card lacks memory"]}

  the busier node is filled first:
    cluster:
      - *single
      - {running: {gpu: 1, gpumem: 4000}, nodeName: n, holds: "n-0,NVIDIA,4000,0:;"}
      - {hami-node: idle, cards: [T4]}
    steps: [{pod: *ask, placed: n}]
