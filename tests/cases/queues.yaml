# A queue refuses only a pod that could never run in it.
define:
  - &a10 {volcano-node: a10}
  - &search {scheduling.volcano.sh/queue-name: search}
  - &k {labelled-node: k, memory: 10000}
  - &vision {kai.scheduler/queue: vision}
  - &ask {vgpu-number: 1, vgpu-memory: 3000}

cases:
  Volcano's capability is held against memory times count:
    cluster: [*a10, {volcano-queue: search, capability: {vgpu-memory: 4000}}]
    steps:
      - {pod: {vgpu-number: 2, vgpu-memory: 3000}, annotations: *search, refused: QueueExceeded, says: [search, "6000", "4000"]}
      - {pod: {vgpu-number: 1}, annotations: *search, refused: QueueExceeded, says: ["23028"]}
      - {pod: *ask, annotations: *search}
      - {pod: *ask, annotations: *search}
      - {pod: {vgpu-number: 2, vgpu-memory: 2000}, annotations: *search}

  and against cores and cards:
    cluster: [*a10, {volcano-queue: search, capability: {vgpu-cores: 50}}, {volcano-queue: default, capability: {vgpu-number: 1}}]
    steps:
      - {pod: {vgpu-number: 2, vgpu-memory: 10, vgpu-cores: 26}, annotations: *search, refused: QueueExceeded, says: [vgpu-cores]}
      - {pod: {vgpu-number: 2, vgpu-memory: 10}, refused: QueueExceeded, says: [default, vgpu-number]}

  a Volcano ancestor's ceiling applies:
    cluster:
      - *a10
      - {volcano-queue: search, parent: science}
      - {volcano-queue: science, parent: company}
      - {volcano-queue: company, capability: {vgpu-memory: 2999}}
    steps: [{pod: *ask, annotations: *search, refused: QueueExceeded, says: [company]}]

  a capability is in the factor's units:
    config: {volcano: {memoryFactor: 10}}
    cluster: [{volcano-node: a10, factor: 10}, {volcano-queue: default, capability: {vgpu-memory: 400}}]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory: 400}}
      - {pod: {vgpu-number: 1, vgpu-memory: 401}, refused: QueueExceeded}

  a missing queue, or a loop of parents, sets no ceiling:
    cluster: [*a10, {volcano-queue: default, parent: other}, {volcano-queue: other, parent: default}]
    steps: [{pod: *ask, annotations: *search}, {pod: *ask}]

  a Volcano Job names its queue in its spec:
    cluster: [*a10, {volcano-queue: search, capability: {vgpu-memory: 2999}}]
    steps:
      - {gang: [{of: {pod: *ask}, replicas: 1}], queue: search, refused: QueueExceeded, says: [search]}
      - {workload: Deployment, of: {pod: *ask, annotations: *search}, refused: QueueExceeded}

  the quota is named before the queue:
    cluster: [*a10, {volcano-queue: default, capability: {vgpu-memory: 1}}, {quota: {vgpu-memory: 1}}]
    steps: [{pod: *ask, refused: QuotaExceeded}]

  a pod that its queue refuses holds no quota:
    cluster: [*a10, {volcano-queue: search, capability: {vgpu-memory: 1}}, {quota: {vgpu-memory: 3000}}]
    steps: [{pod: *ask, annotations: *search, refused: QueueExceeded}, {pod: *ask}]

  a KAI parent's limit applies under an unlimited child:
    cluster: [*k, {kai-queue: org, limit: 1}, {kai-queue: vision, parent: org, limit: -1}]
    steps:
      - {share: {gpu-memory: 7000, gpu-fraction-num-devices: 2}, labels: *vision, refused: QueueExceeded, says: [org]}
      - {share: {gpu-memory: 5000, gpu-fraction-num-devices: 2}, labels: *vision}

  KAI's limit is in GPUs, whole or shared:
    cluster: [*k, {kai-queue: vision, limit: 0.5}]
    steps:
      - {share: {gpu-fraction: 0.5}, labels: *vision}
      - {share: {gpu-fraction: 0.5}, labels: *vision}
      - {share: {gpu-fraction: 0.51}, labels: *vision, refused: QueueExceeded, says: [vision]}
      - {share: {}, with: {gpu: 1}, labels: *vision, refused: QueueExceeded}

  gpu-memory is converted on the largest card:
    cluster: [*k, {labelled-node: big, memory: 80000}, {kai-queue: vision, limit: 0.1}]
    steps:
      - {share: {gpu-memory: 8000}, labels: *vision}
      - {share: {gpu-memory: 8001}, labels: *vision, refused: QueueExceeded}

  a KAI queue with no limit has no GPUs:
    cluster: [*k, {kai-queue: vision}]
    steps: [{share: {gpu-fraction: 0.1}, labels: *vision, refused: QueueExceeded}]

  KAI's other ways to pick a queue:
    cluster: [*k, {kai-queue: default-queue, limit: 0.1}, {kai-queue: speech, limit: 0.2}]
    steps:
      - {share: {gpu-fraction: 0.3}, refused: QueueExceeded, says: [default-queue]}
      - {share: {gpu-fraction: 0.3}, labels: {project: speech}, refused: QueueExceeded, says: [speech]}
      - {share: {gpu-fraction: 0.3}, labels: {project: speech, <<: *vision}}

  a workload's own label names the KAI queue:
    cluster: [*k, {kai-queue: vision, limit: 0.1}]
    steps: [{workload: Job, of: {share: {gpu-fraction: 0.3}}, metadata: {labels: *vision}, refused: QueueExceeded}]

  a queue binds only its own scheduler's pods:
    cluster: [*k, {hami-node: t4}, {kai-queue: vision, limit: 0}, {volcano-queue: search, capability: {vgpu-number: 0}}]
    steps: [{pod: {gpu: 1, gpumem: 10}, labels: *vision, annotations: *search}]

  a queue that something unseen may choose refuses nothing:
    cluster: [*k, *a10, {kai-queue: vision, limit: 0}, {kai-queue: default-queue, limit: 0}, {volcano-queue: search, capability: {vgpu-memory: 1}}]
    steps:
      - {share: {gpu-fraction: 0.5}, labels: *vision, metadata: &owned {ownerReferences: [{apiVersion: example.io/v1, kind: Run, name: r, uid: "1"}]}}
      - {share: {gpu-fraction: 0.5, pod-group-name: by-hand}}
      - {share: {gpu-fraction: 0.5, kai.scheduler/skip-podgrouper: "true"}}
      - {pod: *ask, annotations: *search, metadata: *owned}
      - {pod: *ask, annotations: {<<: *search, scheduling.k8s.io/group-name: by-hand}}

  to KAI the top owner's label wins, and a CronJob's Job is the top:
    cluster: [*k, {kai-queue: vision, limit: 0}, {kai-queue: open, limit: -1}]
    steps:
      - {workload: Job, of: {share: {gpu-fraction: 0.5}, labels: *vision}, metadata: {labels: &open {kai.scheduler/queue: open}}}
      - {workload: CronJob, of: {share: {gpu-fraction: 0.5}}, metadata: {labels: *vision}, jobLabels: *open}
      - {workload: CronJob, of: {share: {gpu-fraction: 0.5}}, metadata: {labels: *open}, jobLabels: *vision, refused: QueueExceeded}

  work that cannot be preempted is held to the queue's quota:
    cluster: [*k, {kai-queue: vision, limit: 4, guaranteed: 1}]
    steps:
      - {share: {}, with: {gpu: 2}, labels: &pinned {<<: *vision, kai.scheduler/preemptibility: non-preemptible}, refused: QueueExceeded, says: [gpu.quota]}
      - {share: {}, with: {gpu: 1}, labels: *pinned}
      - {share: {}, with: {gpu: 2}, labels: *vision}
      - {workload: Deployment, of: {share: {}, with: {gpu: 2}, labels: *vision}, warns: [by default such a pod cannot be preempted]}
      - {workload: Deployment, of: {share: {}, with: {gpu: 2}, labels: {<<: *vision, kai.scheduler/preemptibility: preemptible}}}

  Volcano may ignore the namespace's queue:
    cluster:
      - *a10
      - {namespace: team-a, annotations: *search}
      - {volcano-queue: search, capability: {vgpu-memory: 1000}}
      - {volcano-queue: default, capability: {vgpu-memory: 3000}}
    steps: [{pod: *ask}, {pod: {vgpu-number: 1, vgpu-memory: 3001}, refused: QueueExceeded}]
