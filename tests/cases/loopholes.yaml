# Pods that look cheaper, or more impossible, than they are.
define:
  - &t4 {hami-node: t4}
  - &stock {labelled-node: stock, count: 8, memory: 81920}
  - &ignore {hami.io/webhook: ignore}

cases:
  a zero does not buy HAMi's price for a pod that HAMi will not place:
    config: {hami: {defaultMemory: 1000}}
    cluster: [*t4, *stock]
    steps:
      - {pod: {gpu: 1, gpumem: 0}, labels: *ignore, charge: [1, 81920, 100]}
      - {pod: {gpu: 2}, labels: *ignore, annotations: {nvidia.com/gpumem-percentage: "0"}, charge: [2, 163840, 200]}
      - {pod: {gpu: 1, gpumem: 0}, charge: [1, 1000, 0], scheduler: hami-scheduler, warns: ["no room now: 2 cards lack memory"]}

  a waiting pod of the default scheduler is priced on every node that it may get:
    cluster:
      - *t4
      - *stock
      - {quota: {gpumem: 100000}}
      - {running: {gpu: 1}, schedulerName: default-scheduler, phase: Pending}
    steps: [{pod: {gpu: 1}, labels: *ignore, refused: QuotaExceeded, says: [used 81920 MiB]}]

  a stock pod is not judged by HAMi's nodes or figures:
    cluster: [{node: inf1, allocatable: {aws.amazon.com/neuron: 1, aws.amazon.com/neuroncore: 4}}]
    steps: [{pod: {aws.amazon.com/neuroncore: 4}, alone: true}]

  none of something is no device:
    cluster: [{quota: {gpugate.io/memory: 0}}]
    steps:
      - {pod: {aws.amazon.com/neuroncore: 0}, untouched: true, charge: null}
      - {pod: {enflame.com/drs-gcu: 0, enflame.com/gcu-memory: 6}, untouched: true, charge: null}

  a slice of unknown size is not free of cores:
    cluster: [{quota: {limits.enflame.com/gcu-core: 99}}]
    steps: [{pod: {enflame.com/drs-gcu: 6}, refused: QuotaExceeded, says: [100 cores], warns: [no known card matches]}]

  labels that count one model of several hide no card:
    cluster:
      - {node: mixed, allocatable: {gpu: 4}, labels: {nvidia.com/gpu.count: "1", nvidia.com/gpu.memory: "40960"}}
    steps: [{pod: {gpu: 2}, charge: [2, 81920, 200]}, {pod: {gpu: 5}, refused: NeverFits}]

  a variable from elsewhere is overwritten too:
    config: {profiles: {Ascend910A: {overwriteEnv: true}}}
    steps:
      - pod: {}
        containers: [{env: [{name: ASCEND_VISIBLE_DEVICES, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]}]
        env: {ASCEND_VISIBLE_DEVICES: ["", ""]}  # The second is ours.

  a gang defaults to its tasks' minimums:
    cluster:
      - {volcano-node: a10}
      - {quota: {vgpu-memory: 8000}}
    steps:
      - {gang: [{of: {pod: {vgpu-memory: 4000}}, replicas: 5, minAvailable: 1}], warns: [2 of 5]}
