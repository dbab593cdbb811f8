# What a pod is charged, and which limits that is held against.
define:
  - &t4 {hami-node: t4}

cases:
  two GPUs cost twice the memory:
    cluster: [*t4, {quota: {gpumem: 799}}]
    steps:
      - pod: {gpu: 2, gpumem: 400}
        refused: QuotaExceeded
        says: ["exceeded quota: budget, limits.nvidia.com/gpumem: requested 800 MiB (2 GPUs x 400 MiB), used 0 MiB, limit 799 MiB"]
        charge: [2, 800, 0]

  two GPUs cost twice the cores:
    cluster: [*t4, {quota: {gpucores: 59}}]
    steps:
      - {pod: {gpu: 2, gpumem: 400, gpucores: 30}, refused: QuotaExceeded, says: [limits.nvidia.com/gpucores, "60", "59"]}

  a pod may land exactly on the limit:
    cluster: [*t4, {quota: {gpumem: 800}}]
    steps:
      - {pod: {gpu: 2, gpumem: 400}, charge: [2, 800, 0], scheduler: hami-scheduler}

  admitted pods use the budget up and refused ones do not:
    cluster: [*t4, {quota: {gpumem: 4000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 2000}}
      - {pod: {gpu: 1, gpumem: 2001}, refused: QuotaExceeded, says: [used 2000 MiB]}
      - {pod: {gpu: 1, gpumem: 2000}}
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [used 4000 MiB]}

  app containers are summed:
    cluster: [*t4, {quota: {gpumem: 5000}}]
    steps:
      - pod: {}
        containers: [{name: a, limits: {gpu: 1, gpumem: 3000}}, {name: b, limits: {gpu: 1, gpumem: 3000}}]
        refused: QuotaExceeded
        says: [requested 6000 MiB]

  each container has its own count:
    cluster: [*t4]
    steps:
      - pod: {}
        containers: [{name: a, limits: {gpu: 1, gpumem: 1000}}, {name: b, limits: {gpu: 2, gpumem: 500, gpucores: 10}}]
        charge: [3, 2000, 20]

  an init container ends before the apps start:
    cluster: [*t4, {quota: {gpumem: 8000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 4000}, initContainers: [{name: fetch, limits: {gpu: 1, gpumem: 6000}}], charge: [1, 6000, 0]}

  a sidecar runs beside the apps:
    cluster: [*t4, {quota: {gpumem: 6000}}]
    steps:
      - pod: {gpu: 1, gpumem: 4000}
        initContainers: [{name: cache, restartPolicy: Always, limits: {gpu: 1, gpumem: 3000}}]
        refused: QuotaExceeded
        says: [requested 7000 MiB]

  a zero limit shuts out GPU pods only:
    cluster: [*t4, {quota: {gpumem: 0}}]
    steps:
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [limit 0 MiB]}
      - {pod: {cpu: 1}, untouched: true}

  the tightest of several quotas decides:
    cluster: [*t4, {quota: {gpumem: 2000}, name: tight}, {quota: {gpumem: 9000}, name: wide}]
    steps:
      - {pod: {gpu: 1, gpumem: 4000}, refused: QuotaExceeded, says: ["exceeded quota: tight"]}

  a quota stays in its namespace:
    cluster: [*t4, {quota: {gpumem: 1}, namespace: team-b}]
    steps:
      - {pod: {gpu: 1, gpumem: 4000}, charge: [1, 4000, 0]}

  a quota scoped to a priority class leaves other pods alone:
    cluster:
      - *t4
      - quota: {gpumem: 1000}
        scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
    steps:
      - {pod: {gpu: 1, gpumem: 2000}}
      - {pod: {gpu: 1, gpumem: 2000}, priorityClassName: high, refused: QuotaExceeded, says: [used 0 MiB]}

  a pending pod holds quota and a succeeded one does not:
    cluster:
      - *t4
      - {quota: {gpumem: 5000}}
      - {running: {gpu: 1, gpumem: 3000}, phase: Pending}
      - {running: {gpu: 1, gpumem: 4000}, nodeName: t4, phase: Succeeded}
    steps:
      - {pod: {gpu: 1, gpumem: 2001}, refused: QuotaExceeded, says: [used 3000 MiB]}
      - {pod: {gpu: 1, gpumem: 2000}}

  an owner cannot shrink a charge through the allocation record:
    cluster: [*t4, {quota: {gpumem: 5000}}, {running: {gpu: 1, gpumem: 4000}, nodeName: t4, holds: "t4-0,NVIDIA,1,0:;"}]
    steps:
      - {pod: {gpu: 1, gpumem: 2000}, refused: QuotaExceeded, says: [used 4000 MiB]}

  a namespace over on cores still takes a pod with none:
    cluster: [*t4, {quota: {gpucores: 10}}, {running: {gpu: 1, gpumem: 100, gpucores: 50}, nodeName: t4}]
    steps:
      - {pod: {gpu: 1, gpumem: 100}, charge: [1, 100, 0]}

  a pod of another scheduler is charged and keeps its scheduler:
    cluster: [*t4, {quota: {gpumem: 1000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 2000}, schedulerName: mine, refused: QuotaExceeded}
      - {pod: {gpu: 1, gpumem: 500}, schedulerName: mine, charge: [1, 500, 0], scheduler: mine}

  a pod that opts out of HAMi is charged but not routed:
    cluster: [*t4, {quota: {gpumem: 1000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 2000}, labels: {hami.io/webhook: ignore}, refused: QuotaExceeded}
      - {pod: {gpu: 1, gpumem: 500}, labels: {hami.io/webhook: ignore}, charge: [1, 500, 0], scheduler: default-scheduler}

  memoryFactor scales both the pod and the quota:
    config: {hami: {memoryFactor: 1024}}
    cluster: [*t4, {quota: {gpumem: 8}}]
    steps:
      - {pod: {gpu: 2, gpumem: 4}, charge: [2, 8192, 0], limits: {gpumem: 4}}
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [limit 8192 MiB]}

  HAMi and Volcano pods share the common memory key:
    cluster: [*t4, {volcano-node: a10}, {quota: {gpugate.io/memory: 8Gi}}]
    steps:
      - {pod: {gpu: 1, gpumem: 4096}}
      - {pod: {vgpu-number: 1, vgpu-memory: 4097}, refused: QuotaExceeded, says: [gpugate.io/memory, used 4096 MiB]}
      - {pod: {vgpu-number: 1, vgpu-memory: 4096}}

  warn mode turns the refusal into a warning:
    config: {mode: warn}
    cluster: [*t4, {quota: {gpumem: 100}}]
    steps:
      - {pod: {gpu: 2, gpumem: 400}, charge: [2, 800, 0], warns: [exceeded quota], scheduler: hami-scheduler}
