# What a refusal says to write. tests/cli/test_advice.py follows such advice for random pods.
define:
  - &t4 {hami-node: t4}
  - &a100 {hami-node: a100, cards: [A100, A100]}

cases:
  a unit gets the key and the value that were meant:
    cluster: [*t4]
    steps:
      - {pod: {gpu: 1, gpumem: 4GB}, refused: InvalidRequest, says: [MiB, "write nvidia.com/gpumem: 4096"]}
      - {pod: {gpu: 1, gpumem: 1.5 gib}, refused: InvalidRequest, says: ["write nvidia.com/gpumem: 1536"]}
      - {pod: {gpu: 1, gpumem: 10G}, refused: InvalidRequest, says: ["write nvidia.com/gpumem: 10240", "bytes, write nvidia.com/gpumem: 9537"]}
      - {pod: {gpu: 1, gpumem: 2M}, refused: InvalidRequest, says: ["2 MiB, write nvidia.com/gpumem: 2;", "write nvidia.com/gpumem: 2048"]}
      - {pod: {gpu: 1, gpumem: 500m}, refused: InvalidRequest, says: ["write nvidia.com/gpumem: 500"]}
      - {pod: {gpu: 1, gpumem: 50%}, refused: InvalidRequest, says: ["write nvidia.com/gpumem-percentage: 50 in its place"]}
      - {pod: {gpu: 1, gpucores: 30%}, refused: InvalidRequest, says: ["write nvidia.com/gpucores: 30"]}
      - {pod: {gpu: 0.5}, refused: InvalidRequest, says: ["write nvidia.com/gpu: 1 and nvidia.com/gpumem-percentage: 50"]}
      - {pod: {gpu: 1.5}, refused: InvalidRequest, says: ["write nvidia.com/gpu: 2"]}
      - {pod: {gpu: 1, gpumem: 3000m}, charge: [1, 3, 0], warns: ["write nvidia.com/gpumem: 3000"]}
      - {pod: {cambricon.com/vmlu: 1, cambricon.com/mlu.smlu.vmemory: 4GB}, refused: InvalidRequest, says: ["vmemory: 16"]}

  half a GPU, where there is no HAMi:
    cluster: [{labelled-node: stock}]
    steps:
      - {pod: {gpu: 0.5}, refused: InvalidRequest, says: ["write nvidia.com/gpu: 1"], omits: [percentage]}
      - {share: {}, with: {gpu: 0.25}, refused: InvalidRequest, says: ['write the annotation gpu-fraction: "0.25"']}

  a pod of whole cards is offered only fewer of them:
    cluster: [*t4, {quota: {gpumem: 20000}}]
    steps: [{pod: {gpu: 2}, refused: QuotaExceeded, says: ["This would fit: 1 GPU."], omits: [x 10000 MiB]}]

  a suggestion meets every limit, and is not rounded past one:
    cluster: [*t4, {quota: {gpumem: 1000, gpucores: 50}}]
    steps: [{pod: {gpu: 2, gpumem: 600, gpucores: 40}, refused: QuotaExceeded, says: ["This would fit: 1 GPU x 600 MiB."]}]

  the dearest model is named, with a way to another:
    cluster: [*t4, *a100, {quota: {gpumem: 10000}}]
    steps:
      - pod: {gpu: 1, gpumem-percentage: 50}
        refused: QuotaExceeded
        says: [NVIDIA A100-SXM4-80GB, 'It would fit with the annotation nvidia.com/use-gputype: "NVIDIA-Tesla T4"']
      - {pod: {gpu: 1}, refused: QuotaExceeded, says: [NVIDIA A100-SXM4-80GB, nvidia.com/use-gputype picks another]}
      - {pod: {gpu: 1, gpumem: 12000}, refused: QuotaExceeded, omits: [dearest]}

  for whole cards that way is a nodeSelector:
    cluster:
      - {labelled-node: big}
      - {labelled-node: small, memory: 15360, labels: {nvidia.com/gpu.product: Tesla-T4}}
      - {quota: {gpumem: 20000}}
    steps: [{pod: {gpu: 1}, refused: QuotaExceeded, says: ['the nodeSelector nvidia.com/gpu.product: "Tesla-T4"']}]
