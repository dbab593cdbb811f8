# Which cards a pod may get. Half a card costs 7680 MiB on the T4 node, 11514 on the A10 and 40960 on the A100.
define:
  - &t4 {hami-node: t4}
  - &three
    - {hami-node: t4, labels: {pool: small, generation: 7}}
    - {hami-node: a10, cards: [A10, A10], labels: {pool: middle, generation: 8, spot: "yes"}}
    - {hami-node: a100, cards: [A100, A100], labels: {generation: 10}}
  - &half {gpu: 1, gpumem-percentage: 50}
  - &a30-mig
    model: A30
    mode: mig
    count: 4
    migProfiles:
      - {name: 1g.6gb, memoryMB: 5952, core: 25, sliceCount: 1, placements: [{start: 0, size: 1}, {start: 1, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}]}
      - {name: 2g.12gb, memoryMB: 12032, core: 50, sliceCount: 2, placements: [{start: 0, size: 2}, {start: 2, size: 2}]}

cases:
  every operator of required node affinity:
    cluster: [*three]
    steps:
      - {pod: *half, requires: [[{key: pool, operator: In, values: [small, middle]}]], charge: [1, 11514, 0]}
      - {pod: *half, requires: [[{key: pool, operator: NotIn, values: [middle]}]], charge: [1, 40960, 0]}
      - {pod: *half, requires: [[{key: pool, operator: Exists}]], charge: [1, 11514, 0]}
      - {pod: *half, requires: [[{key: spot, operator: DoesNotExist}, {key: pool, operator: Exists}]], charge: [1, 7680, 0]}
      - {pod: *half, requires: [[{key: generation, operator: Lt, values: ["8"]}]], charge: [1, 7680, 0]}
      - {pod: *half, requires: [[{key: generation, operator: Gt, values: ["9"]}]], charge: [1, 40960, 0]}

  one matching term is enough, and nodeSelector applies as well:
    cluster: [*three]
    steps:
      - pod: *half
        requires: &either [[{key: pool, operator: In, values: [small]}], [{key: spot, operator: Exists}]]
        charge: [1, 11514, 0]
      - {pod: *half, requires: *either, nodeSelector: {generation: "7"}, charge: [1, 7680, 0]}

  affinity to a node's name, as a DaemonSet writes it:
    cluster: [*three]
    steps:
      - pod: *half
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a10]}]}]
        charge: [1, 11514, 0]
        placed: a10

  an empty term matches no node:
    cluster: [*three]
    steps:
      - {pod: *half, requires: [[]], charge: null, warns: [no known card matches]}

  a preference narrows nothing:
    cluster: [*three]
    steps:
      - pod: *half
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 100, preference: {matchExpressions: [{key: pool, operator: In, values: [small]}]}}
        charge: [1, 40960, 0]

  HAMi's type lists are trimmed, case-blind substrings:
    cluster: [*three]
    steps:
      - {pod: *half, annotations: {nvidia.com/use-gputype: A10}, charge: [1, 40960, 0]}
      - {pod: *half, annotations: {nvidia.com/use-gputype: A10, nvidia.com/nouse-gputype: a100}, charge: [1, 11514, 0]}
      - {pod: *half, annotations: {nvidia.com/use-gputype: "H100, t4 ,"}, charge: [1, 7680, 0]}
      - {pod: *half, annotations: {nvidia.com/use-gputype: " "}, charge: [1, 40960, 0]}
      - {pod: *half, annotations: {nvidia.com/use-gputype: ","}, charge: null, warns: [no known card matches]}

  UUID lists are exact, and exclusion wins:
    cluster: [*three]
    steps:
      - {pod: *half, annotations: {nvidia.com/use-gpuuuid: "a10-1, t4-0"}, charge: [1, 11514, 0]}
      - pod: *half
        annotations: {nvidia.com/use-gpuuuid: "a100-0,t4-1", nvidia.com/nouse-gpuuuid: a100-0}
        charge: [1, 7680, 0]
        placed: [t4, t4-1]
      - {pod: *half, annotations: {nvidia.com/use-gpuuuid: T4-0}, charge: null, warns: [no known card matches]}
      - {pod: {gpu: 2, gpumem: 10}, annotations: {nvidia.com/use-gpuuuid: "t4-0,a10-0"}, refused: NeverFits}

  the mode annotation must contain the card's mode:
    cluster: [*t4, {hami-node: a30, cards: [*a30-mig]}]
    steps:
      - {pod: {gpu: 1, gpumem: 7000}, annotations: {nvidia.com/vgpu-mode: hami-core}, charge: [1, 7000, 0], placed: t4}
      - {pod: {gpu: 1, gpumem: 7000}, annotations: {nvidia.com/vgpu-mode: mig}, charge: [1, 12032, 50], placed: a30}
      - {pod: {gpu: 1, gpumem: 7000}, annotations: {nvidia.com/vgpu-mode: "hami-core,mig"}, charge: [1, 12032, 50]}

  passing states do not change the price or the verdict:
    cluster:
      - *t4
      - hami-node: a100
        cards: [{model: A100, health: false}, A100]
        annotations: {hami.io/device-cordon: a100-1}
        unschedulable: true
        taints: [{key: repair, effect: NoSchedule}]
    steps:
      - {pod: *half, charge: [1, 40960, 0], placed: t4}
      - {pod: {gpu: 2, gpumem: 80000}, charge: [2, 160000, 0], placed: null, warns: ["no room now: 2 cards lack memory"]}

  a node that cannot hold the pod does not set its price:
    cluster: [*t4, {hami-node: a100, cards: [A100]}]
    steps:
      - {pod: {gpu: 2, gpumem-percentage: 50}, charge: [2, 15360, 0]}

  on a mixed node each container takes the largest cards:
    cluster: [{hami-node: n, cards: [T4, A100, A10]}]
    steps:
      - {pod: {gpu: 2, gpumem-percentage: 50}, charge: [2, 52474, 0]}
      - {pod: {gpu: 2, gpumem: 23028}, charge: [2, 46056, 0], warns: ["no room now: 2 cards lack memory"]}
      - {pod: {gpu: 3, gpumem: 23028}, refused: NeverFits}

  with no candidate the largest selected card sets the price:
    config: {neverFits: warn}
    cluster: [*three]
    steps:
      - {pod: {gpu: 3, gpumem-percentage: 50}, charge: [3, 122880, 0], warns: [never fits]}

  containers that run together must fit one node:
    cluster: [{hami-node: n, cards: [T4]}]
    steps:
      - pod: {}
        containers: [{name: a, limits: &big {gpu: 1, gpumem: 8000}}, {name: b, limits: *big}]
        refused: NeverFits
        says: ["16000", "15360"]
      - pod: {}
        containers: [{name: a, limits: &busy {gpu: 1, gpumem: 10, gpucores: 60}}, {name: b, limits: *busy}]
        refused: NeverFits
        says: [cores]
      - {pod: *big, initContainers: [{name: cache, restartPolicy: Always, limits: *big}], refused: NeverFits}
      - {pod: *big, initContainers: [{name: fetch, limits: *big}], charge: [1, 8000, 0], placed: n}

  a pool can hold what no node can:
    config: {pools: [{dialect: hami, model: NVIDIA A100-SXM4-80GB, memoryMiB: 81920, cards: 8, labels: {pool: a100}}]}
    cluster: [*t4]
    steps:
      - {pod: {gpu: 8, gpumem: 80000}, charge: [8, 640000, 0], placed: null, warns: ["no room now: 2 cards lack memory"]}
      - {pod: {gpu: 9, gpumem: 10}, refused: NeverFits, says: ["8"]}
      - {pod: {gpu: 8, gpumem: 10}, nodeSelector: {kubernetes.io/hostname: t4}, refused: NeverFits}

  a register with nine fields, and one with no count resource:
    cluster:
      - node: old
        allocatable: {gpu: 20}
        annotations:
          hami.io/node-nvidia-register: "GPU-a0,10,15360,100,NVIDIA-Tesla T4,0,true,0,hami-core:GPU-a1,10,15360,100,NVIDIA-Tesla T4,1,false,1,hami-core:"
      - {hami-node: leftover, cards: [A100], allocatable: {cpu: 8}}
    steps:
      - {pod: *half, charge: [1, 7680, 0], placed: [old, GPU-a0]}

  an unknown size matters only to a memory limit:
    cluster: [{quota: {gpucores: 50}}]
    steps:
      - {pod: {<<: *half, gpucores: 50}, warns: [no known card matches]}
      - {pod: {<<: *half, gpucores: 1}, refused: QuotaExceeded, warns: [no known card matches]}

  a whole card of unknown size is never free:
    cluster: [{node: bare, allocatable: {gpu: 4}}, {quota: {gpugate.io/memory: 1Ti}}]
    steps:
      - {pod: {gpu: 1}, refused: UnknownCardSize}

  dynamic MIG rounds up to the slice:
    cluster: [{hami-node: a30, cards: [*a30-mig]}, {quota: {gpumem: 7000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 7000}, refused: QuotaExceeded, says: [requested 12032 MiB]}
      - {pod: {gpu: 1, gpumem: 100}, charge: [1, 5952, 25], limits: {gpumem: 100}}

  one MIG card supplies several slices:
    cluster: [{hami-node: a30, cards: [*a30-mig]}]
    steps:
      - {pod: {gpu: 2, gpumem: 7000}, charge: [2, 24064, 100], placed: [a30, a30-0]}
      - {pod: {gpu: 3, gpumem: 7000}, refused: NeverFits}
      - {pod: {gpu: 1, gpumem: 12033}, refused: NeverFits}

  an old MIG register is rounded by the known geometries:
    cluster:
      - {node: old, allocatable: {gpu: 10}, annotations: {hami.io/node-nvidia-register: "GPU-c0,10,24576,100,NVIDIA A30,0,true,0,mig:"}}
    steps:
      - {pod: {gpu: 1, gpumem: 7000}, charge: [1, 12288, 50]}

  a static slice selects only its own profile:
    cluster: [{labelled-node: sliced, count: 1, allocatable: {gpu: 0, mig-1g.5gb: 2, mig-3g.20gb: 1}}]
    steps:
      - {pod: {mig-1g.5gb: 3}, refused: NeverFits}
      - {pod: {mig-1g.5gb: 2}, charge: [2, 10240, 30], placed: sliced}
      - {pod: {mig-1g.5gb: 1}, charge: [1, 5120, 15], placed: null, warns: ["no room now: 2 cards lack memory"]}
      - {pod: {mig-3g.20gb: 1}, charge: [1, 20480, 43], placed: sliced}
      - {pod: {mig-7g.40gb: 1}, charge: [1, 40960, 100], placed: null, warns: [no known card matches]}

  an unusual slice name is not free:
    cluster: [{quota: {gpumem: 10239}}]
    steps:
      - {pod: {mig-1g.10gb.me: 1}, refused: QuotaExceeded, says: [requested 10240 MiB], warns: [no known card matches]}
