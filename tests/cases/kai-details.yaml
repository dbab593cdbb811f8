# KAI's grammar, its MIG nodes and its forecast. Node k has four cards labelled 40960 MiB, which is 40900 to KAI.
define:
  - &k {labelled-node: k}
  - &half {gpu-fraction: 0.5}
  - &grouped {share: {gpu-fraction: 0.6}, phase: Running, nodeName: k, labels: {runai-gpu-group: g1}}

cases:
  fractions are exact decimals, rounded down:
    cluster: [*k]
    steps:
      - {share: *half, charge: [1, 20450, 0]}
      - {share: {gpu-fraction: 0.333}, charge: [1, 13619, 0]}
      - {share: {gpu-fraction: 0.57}, charge: [1, 23313, 0]}
      - {share: {gpu-fraction: 0.001}, charge: [1, 40, 0]}
      - {share: {gpu-fraction: ".5"}, charge: [1, 20450, 0]}
      - {share: {gpu-fraction: "5e-1"}, charge: [1, 20450, 0]}

  whole cards and slices under KAI:
    cluster: [*k, {labelled-node: sliced, count: 1, allocatable: {gpu: 0, mig-3g.20gb: 2}, labels: {nvidia.com/mig.strategy: mixed}}]
    steps:
      - {share: {}, with: {gpu: 2}, charge: [2, 81920, 200], placed: k, scheduler: kai-scheduler}
      - {share: {}, with: {mig-3g.20gb: 2}, charge: [2, 40960, 86], placed: sliced}

  what KAI's own webhook would refuse:
    cluster: [*k]
    steps:
      - {share: *half, with: {gpu: 0}, refused: InvalidRequest}
      - {share: {<<: *half, gpu-memory: 2000}, refused: InvalidRequest, says: [gpu-fraction, gpu-memory]}
      - {share: {gpu-memory: 2000}, initContainers: [{name: fetch, limits: {gpu: 1}}], refused: InvalidRequest}
      - {share: {gpu-fraction-num-devices: 2}, refused: InvalidRequest, says: [gpu-fraction-num-devices]}
      - {share: {gpu-memory: 0}, refused: InvalidRequest}
      - {share: {gpu-memory: 4Gi}, refused: InvalidRequest, says: ["4096"]}
      - {share: {gpu-memory: "+100"}, refused: InvalidRequest}
      - {share: {gpu-memory: ""}, refused: InvalidRequest}
      - {share: {gpu-fraction: "1.0"}, refused: InvalidRequest}
      - {share: {gpu-fraction: 0}, refused: InvalidRequest}
      - {share: {gpu-fraction: -0.5}, refused: InvalidRequest}
      - {share: {gpu-fraction: " 0.5"}, refused: InvalidRequest}
      - {share: {gpu-fraction: 50%}, refused: InvalidRequest}
      - {share: {<<: *half, gpu-fraction-num-devices: 0}, refused: InvalidRequest}
      - {share: {<<: *half, gpu-fraction-num-devices: 1.5}, refused: InvalidRequest}

  numbers that KAI admits and then miscounts:
    cluster: [*k]
    steps:
      - {share: {gpu-memory: 9223372036854775808}, refused: InvalidRequest}
      - {share: {<<: *half, gpu-fraction-num-devices: 1025}, refused: InvalidRequest}
      - {share: {gpu-memory: 81800}, refused: NeverFits}
      - {share: {<<: *half, gpu-fraction-num-devices: 5}, refused: NeverFits}

  a share is for the pod, however many containers it has:
    cluster: [*k]
    steps:
      - share: {<<: *half, gpu-fraction-container-name: model}
        containers: [{name: proxy}, {name: model}]
        charge: [1, 20450, 0]

  the dearest node sets a fraction's price:
    cluster: [*k, {labelled-node: h100, memory: 81559, labels: {nvidia.com/gpu.product: H100}}]
    steps:
      - {share: *half, charge: [1, 40750, 0]}
      - {share: *half, nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100}, charge: [1, 20450, 0]}

  a node with no memory label gives no price:
    cluster: [{node: bare, allocatable: {gpu: 4}}, {labelled-node: invalid, memory: 0}, {quota: {gpumem: 99999}}]
    steps: [{share: *half, refused: UnknownCardSize}]

  KAI's helper pods are neither charged nor patched:
    config: {exemptNamespaces: []}
    cluster: [*k, {quota: {gpu: 0}, namespace: kai-resource-reservation}]
    steps:
      - {pod: {gpu: 1}, namespace: kai-resource-reservation, nodeName: k, untouched: true}
      - {pod: {gpu: 9}, namespace: kai-scale-adjust, untouched: true}

  a helper's name and label are no pass:
    cluster: [*k, {quota: {gpu: 0}}]
    steps:
      - {pod: {gpu: 1}, name: gpu-reservation-k-abcde, labels: {app: kai-resource-reservation}, refused: QuotaExceeded}

  the scheduler name is configurable:
    config: {kai: {schedulerName: runai-scheduler}}
    cluster: [*k]
    steps:
      - {share: *half, schedulerName: runai-scheduler, charge: [1, 20450, 0]}
      - {share: *half, untouched: true, warns: [runai-scheduler]}

  a single-strategy MIG node takes whole pods only:
    cluster: [{labelled-node: k, labels: {nvidia.com/mig.strategy: single, node-role.kubernetes.io/mig-enabled: "true"}}]
    steps:
      - {share: {}, with: {gpu: 1}, placed: k}
      - {share: {gpu-memory: 1000}, placed: null, warns: [no known card matches]}

  the MIG label alone decides when it is there:
    cluster:
      - labelled-node: k
        allocatable: {mig-1g.5gb: 7}
        labels: {nvidia.com/mig.strategy: mixed, node-role.kubernetes.io/mig-enabled: "false"}
    steps:
      - {share: *half, placed: k}
      - {share: {}, with: {mig-1g.5gb: 1}, placed: null, warns: [no known card matches]}

  a MIG node with no strategy takes everything:
    cluster: [{labelled-node: k, allocatable: {mig-1g.5gb: 7}}]
    steps:
      - {share: *half, placed: k}
      - {share: {}, with: {gpu: 1}, placed: k}
      - {share: {}, with: {mig-1g.5gb: 1}, placed: k}

  a mixed MIG node is closed only to KAI:
    cluster: [{labelled-node: k, allocatable: {mig-1g.5gb: 7}, labels: {nvidia.com/mig.strategy: mixed}}]
    steps: [{pod: {gpu: 1}, charge: [1, 40960, 100], placed: k}]

  shares fill one card before they open the next:
    cluster: [*k]
    steps:
      - {share: *half, placed: [k, k-0]}
      - {share: *half, placed: [k, k-0]}
      - {share: {gpu-memory: 1}, placed: [k, k-1]}

  spread opens an unused card:
    config: {kai: {placement: {cardPolicy: spread}}}
    cluster: [*k]
    steps: [{share: *half, placed: [k, k-0]}, {share: *half, placed: [k, k-1]}]

  a group with room draws the pod to its node:
    cluster: [*k, {labelled-node: a-small, count: 1}, *grouped]
    steps: [{share: {gpu-fraction: 0.4}, placed: k}]

  binpack takes the node with the fewest free cards:
    cluster: [*k, {labelled-node: small, count: 2}]
    steps: [{share: *half, placed: small}]

  node spread takes the node with the largest part free:
    config: {kai: {placement: {nodePolicy: spread}}}
    cluster: [*k, {labelled-node: small, count: 2}, {share: {}, with: {gpu: 1}, phase: Running, nodeName: small}]
    steps: [{share: *half, placed: k}]

  groups and whole pods take cards, and a reservation pod takes no second one:
    cluster:
      - *k
      - *grouped
      - {running: {gpu: 1}, namespace: kai-resource-reservation, schedulerName: default-scheduler, nodeName: k, labels: {runai-gpu-group: g1}}
      - share: {gpu-fraction: 0.9, gpu-fraction-num-devices: 2}
        phase: Running
        nodeName: k
        labels: {runai-gpu-group/g2: g2, runai-gpu-group/g3: g3}
    steps:
      - {share: {}, with: {gpu: 1}, placed: k}
      - {share: {}, with: {gpu: 1}, placed: null, warns: ["no room now: 4 cards lack memory"]}
      - {share: *half, placed: null, warns: ["no room now: 4 cards lack memory"]}
      - {share: {gpu-fraction: 0.4}, placed: k}

  a container's own share is in bytes, for each device:
    cluster: [{labelled-node: stock}, {quota: {gpumem: 40000}}]
    steps:
      - {share: {nvidia.com/container.main.gpu-memory.request: 4Gi}, charge: [1, 4096, 0]}
      - {share: {nvidia.com/container.main.gpu-memory.request: 1G, gpu-fraction-num-devices: 2}, charge: [2, 1908, 0]}
      - {share: {nvidia.com/container.main.gpu-memory.request: 2Gi, nvidia.com/container.main.gpu-memory.limit: 8Gi}, charge: [1, 2048, 0]}
      - {share: {nvidia.com/container.main.gpu-memory.limit: 1Gi}, charge: [1, 1024, 0]}
      - {share: {nvidia.com/container.main.gpu-memory.request: 31Gi, gpu-fraction: 0.01}, refused: QuotaExceeded, says: [31744 MiB]}

  and must name one container, once:
    cluster: [{labelled-node: stock}]
    steps:
      - {share: {nvidia.com/container.other.gpu-memory.request: 4Gi}, refused: InvalidRequest, says: ['"other"']}
      - {share: {nvidia.com/container.main.gpu-memory.request: 0}, refused: InvalidRequest, says: [bytes]}
      - {share: {nvidia.com/container.main.gpu-memory.request: 2Gi, nvidia.com/container.main.gpu-memory.limit: 1Gi}, refused: InvalidRequest}
      - {share: {nvidia.com/container.main.gpu-memory.request: 2Gi, gpu-memory: 100}, refused: InvalidRequest, says: [two sizes]}
      - share: {nvidia.com/container.a.gpu-memory.request: 1Gi, nvidia.com/container.b.gpu-memory.request: 1Gi}
        containers: [{name: a}, {name: b}]
        refused: InvalidRequest
        says: [two containers]
      - share: {nvidia.com/container.a.gpu-memory.request: 1Gi, gpu-fraction-container-name: b}
        containers: [{name: a}, {name: b}]
        refused: InvalidRequest
        says: [gpu-fraction-container-name]
