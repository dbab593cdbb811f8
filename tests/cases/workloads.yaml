# Workloads are judged by their templates, and are never charged or patched.
define:
  - &t4 {hami-node: t4}
  - &budget [*t4, {quota: {gpumem: 4000}}]
  - &volcano [{volcano-node: a10}, {quota: {vgpu-memory: 4000}}]
  - &half {pod: {gpu: 1, gpumem: 2000}}
  - &huge {pod: {gpu: 1, gpumem: 8000}}
  - &worker {pod: {vgpu-number: 1, vgpu-memory: 1500}}

cases:
  one pod over the hard limit, in every kind:
    cluster: [*budget]
    steps:
      - {workload: Deployment, of: *huge, refused: QuotaExceeded, says: [8000 MiB, 4000 MiB], charge: [1, 8000, 0]}
      - {workload: StatefulSet, of: *huge, refused: QuotaExceeded}
      - {workload: DaemonSet, of: *huge, refused: QuotaExceeded}
      - {workload: ReplicaSet, of: *huge, refused: QuotaExceeded}
      - {workload: Job, of: *huge, refused: QuotaExceeded}
      - {workload: CronJob, of: *huge, refused: QuotaExceeded}

  a template that is invalid, forbidden or too large for any node:
    cluster: [*t4]
    steps:
      - {workload: CronJob, of: {pod: {gpu: 1, gpumem-percentage: 150}}, refused: InvalidRequest}
      - {workload: Deployment, of: {pod: {gpu: 1, gpumem: 10}, nodeName: t4}, refused: PolicyViolation}
      - {workload: Job, of: {pod: {gpu: 3, gpumem: 10}}, refused: NeverFits}

  room for some of the replicas:
    cluster: [*budget]
    steps:
      - {workload: StatefulSet, of: *half, replicas: 5, charge: [1, 2000, 0], warns: [2 of 5]}
      - {workload: Job, of: *half, replicas: 3, warns: [2 of 3]}
      - {workload: StatefulSet, of: *half, replicas: 2}

  the scarcest resource counts the replicas:
    cluster: [*t4, {quota: {gpumem: 8000, gpucores: 100}}]
    steps: [{workload: ReplicaSet, of: {pod: {gpu: 1, gpumem: 1000, gpucores: 30}}, replicas: 9, warns: [3 of 9, only 8 of 9 pods fit]}]

  a quota that is full today may have room tomorrow:
    cluster: [*budget, {running: {gpu: 1, gpumem: 4000}, nodeName: t4}]
    steps: [{workload: Job, of: *half, warns: [0 of 1]}]

  a template holds no quota and no card:
    cluster: [{hami-node: t4, cards: [T4]}, {quota: {gpumem: 15360}}]
    steps:
      - {workload: Deployment, of: {pod: {gpu: 1, gpumem: 15360}}, warns: [no room to surge]}
      - {pod: {gpu: 1, gpumem: 15360}, placed: t4}

  a template is priced as its pods will be patched:
    cluster: [*t4, {volcano-node: a10}, {labelled-node: k}]
    steps:
      - {workload: Job, of: {pod: {gpu: 2}, annotations: {nvidia.com/gpumem-percentage: 25}}, charge: [2, 7680, 0]}
      - {workload: Job, of: {pod: {gpumem: 4Gi}}, charge: [1, 4096, 0], warns: [4Gi]}
      - {workload: Job, of: {pod: {vgpu-memory-percentage: 50}}, charge: [1, 11514, 0]}
      - {workload: Job, of: {share: {gpu-fraction: 0.5}, nodeSelector: {kubernetes.io/hostname: k}}, charge: [1, 20450, 0]}

  a rolling update needs room for one more pod:
    cluster: [*budget]
    steps:
      - {workload: Deployment, of: *half, replicas: 2, warns: [surge]}
      - {workload: Deployment, of: *half, replicas: 2, strategy: {type: Recreate}}
      - {workload: Deployment, of: *half, replicas: 2, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}
      - {workload: Deployment, of: *half, replicas: 1}

  what makes no pods yet is only warned:
    cluster: [*budget]
    steps:
      - {workload: Deployment, of: *huge, replicas: 0, warns: [8000 MiB]}
      - {workload: Job, of: *huge, suspend: true, warns: [8000 MiB]}
      - {workload: CronJob, of: *huge, suspend: true, warns: [8000 MiB]}

  what a controller owns was judged with its owner:
    cluster: [*budget]
    steps:
      - workload: ReplicaSet
        of: *huge
        metadata: {ownerReferences: [&owner {apiVersion: apps/v1, kind: Deployment, name: web, uid: "1", controller: true}]}
      - {workload: ReplicaSet, of: *huge, metadata: {ownerReferences: [{<<: *owner, controller: false}]}, refused: QuotaExceeded}

  a workload with no GPU passes in silence:
    cluster: [*t4, {quota: {gpumem: 0}}]
    steps: [{workload: Deployment, of: {pod: {cpu: 1}}, replicas: 50}]

  scopes apply to templates:
    cluster: [*t4, {quota: {gpumem: 0}, scopes: [Terminating]}]
    steps:
      - {workload: Job, of: *half, activeDeadlineSeconds: 60}
      - {workload: Job, of: {<<: *half, activeDeadlineSeconds: 60}, refused: QuotaExceeded}

  warn mode covers workloads:
    config: {mode: warn}
    cluster: [*budget]
    steps: [{workload: Deployment, of: *huge, warns: [exceeded quota]}]

  a gang must fit the hard limit together:
    cluster: [*volcano]
    steps:
      - {gang: [{of: *worker, replicas: 3}], minAvailable: 3, refused: QuotaExceeded, says: [4500 MiB]}
      - {gang: [{of: *worker, replicas: 1}, {of: *worker, replicas: 2}], refused: QuotaExceeded}
      - {gang: [{of: *worker, replicas: 3}], minAvailable: 2, warns: [2 of 3]}
      - {gang: [{of: {pod: {cpu: 1}}, replicas: 1}, {of: *worker, replicas: 2}], minAvailable: 3}

  a gang that exceeds what is left is warned:
    cluster: [*volcano, {running: {vgpu-number: 1, vgpu-memory: 2000}, nodeName: a10}]
    steps: [{gang: [{of: *worker, replicas: 2}], minAvailable: 2, warns: [must start together]}]

  every task of a gang is read:
    cluster: [*volcano]
    steps:
      - {gang: [{of: *worker, replicas: 1}, {of: {pod: {vgpu-number: 1, vgpu-cores: 150}}, replicas: 1}], refused: InvalidRequest}
