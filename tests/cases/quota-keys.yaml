# Which pods each quota key counts, and for how long.
define:
  - &t4 {hami-node: t4}
  - &a10 {volcano-node: a10}
  - &stock {labelled-node: stock}
  - &on-stock {kubernetes.io/hostname: stock}
  - &mixed [*t4, {hami-node: a100, cards: [A100, A100]}]

cases:
  the device key counts cards:
    cluster: [*t4, {quota: {gpu: 3}}]
    steps:
      - {pod: {gpu: 2, gpumem: 10}}
      - {pod: {gpu: 2, gpumem: 10}, refused: QuotaExceeded, says: ["limits.nvidia.com/gpu:"]}
      - {pod: {gpu: 1, gpumem: 10}}

  NVIDIA's keys count HAMi, KAI and whole-card pods together:
    cluster: [*t4, *stock, {quota: {gpumem: 42960}}]
    steps:
      - {pod: {gpu: 1, gpumem: 1000}}
      - {share: {gpu-memory: 1000}}
      - {pod: {gpu: 1}, nodeSelector: *on-stock, charge: [1, 40960, 100]}
      - {share: {gpu-memory: 1}, refused: QuotaExceeded, says: [used 42960 MiB]}

  NVIDIA's keys leave Volcano pods out:
    cluster: [*a10, {quota: {gpumem: 0, gpucores: 0, gpu: 0}}]
    steps:
      - {pod: {vgpu-number: 1, vgpu-memory: 1000, vgpu-cores: 10}}

  Volcano's keys count Volcano pods only:
    cluster: [*t4, *a10, {quota: {vgpu-memory: 4000, vgpu-cores: 50, vgpu-number: 3}}]
    steps:
      - {pod: {gpu: 2, gpumem: 9000, gpucores: 90}}
      - {pod: {vgpu-number: 2, vgpu-memory: 2001}, refused: QuotaExceeded, says: [limits.volcano.sh/vgpu-memory, 4002 MiB]}
      - {pod: {vgpu-number: 2, vgpu-memory: 10, vgpu-cores: 26}, refused: QuotaExceeded, says: [limits.volcano.sh/vgpu-cores]}
      - {pod: {vgpu-number: 2, vgpu-memory: 10, vgpu-cores: 25}}
      - {pod: {vgpu-number: 2, vgpu-memory: 10}, refused: QuotaExceeded, says: [limits.volcano.sh/vgpu-number]}

  Volcano's factor scales its own key:
    config: {volcano: {memoryFactor: 10}}
    cluster: [{volcano-node: a10, factor: 10}, {quota: {vgpu-memory: 100}}]
    steps:
      - {pod: {vgpu-number: 2, vgpu-memory: 50}, charge: [2, 1000, 0]}
      - {pod: {vgpu-number: 1, vgpu-memory: 1}, refused: QuotaExceeded, says: [limit 1000 MiB]}

  a quota in Gi is not multiplied by the factor:
    config: {hami: {memoryFactor: 1024}}
    cluster: [*t4, {quota: {gpumem: 4Gi}}]
    steps:
      - {pod: {gpu: 1, gpumem: 5}, refused: QuotaExceeded, says: [limit 4096 MiB]}

  the common core key counts every dialect:
    cluster: [*t4, *a10, {quota: {gpugate.io/cores: 100}}]
    steps:
      - {pod: {gpu: 2, gpumem: 10, gpucores: 30}}
      - {pod: {vgpu-number: 1, vgpu-memory: 10, vgpu-cores: 41}, refused: QuotaExceeded, says: [gpugate.io/cores]}
      - {pod: {vgpu-number: 1, vgpu-memory: 10, vgpu-cores: 40}}

  a quota as the API server prints it:
    cluster: [*t4, {quota: {gpumem: 3k}}]
    steps:
      - {pod: {gpu: 1, gpumem: 3001}, refused: QuotaExceeded, says: [limit 3000 MiB]}

  a quota beyond 64 bits limits nothing:
    cluster: [*t4, {quota: {gpumem: "1e30", gpucores: 9223372036854775807}}]
    steps:
      - {pod: {gpu: 2}, charge: [2, 30720, 200]}

  a quota with no GPU key limits nothing:
    cluster: [*t4, {quota: {limits.cpu: 4}}]
    steps:
      - {pod: {gpu: 2, cpu: 1}, charge: [2, 30720, 200]}

  each resource takes its own peak:
    cluster: [*t4]
    steps:
      - pod: {gpu: 1, gpumem: 4000, gpucores: 10}
        initContainers: [{name: warm, limits: {gpu: 2, gpumem: 100, gpucores: 40}}]
        charge: [2, 4000, 80]

  an init container overlaps only the sidecars before it:
    cluster: [*t4]
    steps:
      - pod: {gpu: 1, gpumem: 100}
        initContainers:
          - {name: early, restartPolicy: Always, limits: {gpu: 1, gpumem: 1000}}
          - {name: fetch, limits: {gpu: 1, gpumem: 6000}}
          - {name: late, restartPolicy: Always, limits: {gpu: 1, gpumem: 2000}}
        charge: [3, 7000, 0]

  a GPU in an init container alone is charged:
    cluster: [*t4]
    steps:
      - pod: {cpu: 1}
        initContainers: [{name: convert, limits: {gpumem: 500}}]
        charge: [1, 500, 0]
        limits: [{gpu: null}, {gpu: 1}]
        scheduler: hami-scheduler

  a gated pod counts and a failed one does not:
    cluster:
      - *t4
      - {quota: {gpumem: 1000}}
      - {running: {gpu: 1, gpumem: 700}, phase: Pending, schedulingGates: [{name: example.com/queue}]}
      - {running: {gpu: 1, gpumem: 200}, nodeName: t4, phase: Failed}
    steps:
      - {pod: {gpu: 1, gpumem: 301}, refused: QuotaExceeded, says: [used 700 MiB]}

  a deleted pod counts until its grace period is over:
    cluster:
      - *t4
      - {quota: {gpumem: 1000}}
      - running: {gpu: 1, gpumem: 700}
        nodeName: t4
        metadata: {deletionTimestamp: "2100-01-01T00:00:00Z", deletionGracePeriodSeconds: 30}
      - running: {gpu: 1, gpumem: 200}
        nodeName: t4
        metadata: {deletionTimestamp: "2020-01-01T00:00:00Z", deletionGracePeriodSeconds: 30}
    steps:
      - {pod: {gpu: 1, gpumem: 301}, refused: QuotaExceeded, says: [used 700 MiB]}

  another namespace's pods use none of the quota:
    cluster: [*t4, {quota: {gpumem: 1000}}, {running: {gpu: 1, gpumem: 900}, nodeName: t4, namespace: team-b}]
    steps:
      - {pod: {gpu: 1, gpumem: 1000}}

  a new pod cannot claim to be finished or deleted:
    cluster: [*t4, {quota: {gpumem: 1000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 1001}, metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}, refused: QuotaExceeded}
      - {share: {gpu-memory: 1001}, phase: Succeeded, refused: QuotaExceeded}

  an invalid existing pod is charged whole cards:
    cluster: [*t4, {quota: {gpumem: 31000}}, {running: {gpu: 2, gpumem: 10, gpucores: 400}, nodeName: t4}]
    steps:
      - {pod: {gpu: 1, gpumem: 281}, refused: QuotaExceeded, says: [used 30720 MiB]}

  an existing pod on an unknown node takes the largest card:
    cluster: [*mixed, {quota: {gpumem: 1}}, {running: {gpu: 1, gpumem-percentage: 50}, nodeName: gone}]
    steps:
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [used 40960 MiB]}

  an unbound existing pod is priced on the dearest candidate:
    cluster: [*mixed, {quota: {gpumem: 1}}, {running: {gpu: 1, gpumem-percentage: 25}, phase: Pending}]
    steps:
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [used 20480 MiB]}

  the charge annotation is never believed:
    cluster:
      - *t4
      - {quota: {gpumem: 1000}}
      - {running: {gpu: 1, gpumem: 900}, nodeName: t4, annotations: {gpugate.io/charge: 0 MiB}}
    steps:
      - {pod: {gpu: 1, gpumem: 101}, annotations: {gpugate.io/charge: 0 MiB}, refused: QuotaExceeded, says: [used 900 MiB]}

  one name is charged once, at its largest:
    cluster: [*t4, {quota: {gpumem: 1000}}]
    steps:
      - {pod: {gpu: 1, gpumem: 600}, name: twin}
      - {pod: {gpu: 1, gpumem: 700}, name: twin}
      - {pod: {gpu: 1, gpumem: 301}, refused: QuotaExceeded, says: [used 700 MiB]}

  the first thing wrong gives the reason:
    cluster: [*t4, {quota: {gpumem: 0}}]
    steps:
      - {pod: {gpu: 9, gpumem: 10, gpucores: 101}, nodeName: t4, refused: InvalidRequest}
      - {pod: {gpu: 9, gpumem: 10}, nodeName: t4, refused: PolicyViolation}
      - {pod: {gpu: 9, gpumem: 10}, refused: NeverFits}
      - {pod: {gpu: 1, gpumem-percentage: 10}, nodeSelector: {pool: none}, refused: UnknownCardSize}
      - {pod: {gpu: 1, gpumem: 10}, refused: QuotaExceeded}
