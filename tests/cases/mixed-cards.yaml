# How large a card is, and what a replica or a slice of it costs.
define:
  - &bare {node: bare, allocatable: {gpu: 8}}
  - &small {labelled-node: small, count: 1, memory: 15360}
  - &a100-profiles
    - {name: 1g.5gb, memoryMB: 4864, core: 15, placements: [{start: 0, size: 1}, {start: 1, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}, {start: 4, size: 1}, {start: 5, size: 1}, {start: 6, size: 1}]}
    - {name: 2g.10gb, memoryMB: 9856, core: 29, placements: [{start: 0, size: 2}, {start: 2, size: 2}, {start: 4, size: 2}]}
    - {name: 7g.40gb, memoryMB: 40192, core: 100, placements: [{start: 0, size: 8}]}
  - &dynamic {hami-node: mig, cards: [{model: A100-40, count: 7, mode: mig, migProfiles: *a100-profiles}]}

cases:
  an unsized node beside a sized one is not ignored:
    cluster: [*small, *bare, {quota: {gpumem: 20000}}]
    steps:
      - {pod: {gpu: 1}, refused: UnknownCardSize, says: [node bare, gpugate.io/card-mib, select other nodes, unknownCardMiB]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: small}, charge: [1, 15360, 100]}

  with no memory limit it is only a warning:
    cluster: [*small, *bare, {quota: {gpu: 1}}]
    steps: [{pod: {gpu: 1}, charge: null, warns: [node bare does not say]}, {pod: {gpu: 1}, refused: QuotaExceeded, warns: [node bare does not say]}]

  unknownCardMiB prices it, and says so:
    config: {unknownCardMiB: 50000}
    cluster: [*small, *bare, {quota: {gpumem: 99999}}]
    steps:
      - {pod: {gpu: 1}, charge: [1, 50000, 100], annotated: {gpugate.io/charge: "1 GPU, 50000 MiB (assumed), 100 cores"}}
      - {pod: {gpu: 1}, refused: QuotaExceeded, says: [unknownCardMiB]}

  a label or a pool sizes it:
    config: {pools: [{dialect: whole, model: L4, memoryMiB: 23034, cards: 1, labels: {pool: l4}}]}
    cluster:
      - {node: labelled, allocatable: {gpu: 1}, labels: {gpugate.io/card-mib: 12000}}
      - {node: pooled, allocatable: {gpu: 4}, labels: {pool: l4}}
    steps:
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: labelled}, charge: [1, 12000, 100]}
      - {pod: {gpu: 4}, charge: [4, 92136, 400]}

  a pool matches the labels that its nodes will have:
    config: {pools: [{dialect: hami, model: NVIDIA A10, memoryMiB: 23028, cards: 2}]}
    steps:
      - pod: {gpu: 1, gpumem-percentage: 50}
        nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64, nvidia.com/gpu.product: NVIDIA-A10}
        charge: [1, 11514, 0]
        warns: [no node with such cards is up]

  the clouds' labels:
    cluster:
      - {node: gke, allocatable: {gpu: 2}, labels: {cloud.google.com/gke-accelerator: nvidia-l4}}
      - {node: karpenter, allocatable: {gpu: 8}, labels: {karpenter.k8s.aws/instance-gpu-name: a100, karpenter.k8s.aws/instance-gpu-memory: 40960}}
      - {node: auto, allocatable: {gpu: 1}, labels: {eks.amazonaws.com/instance-gpu-name: l4, eks.amazonaws.com/instance-gpu-memory: 5722}}
      - {node: aks, allocatable: {gpu: 1}, labels: {node.kubernetes.io/instance-type: standard_nc8as_t4_v3}}
      - {node: part, allocatable: {gpu: 1}, labels: {node.kubernetes.io/instance-type: Standard_NV12ads_A10_v5}}
      - {node: old, allocatable: {gpu: 1}, labels: {nvidia.com/gpu.memory: 42505273344}}
      - {node: named, allocatable: {gpu: 1}, labels: {nvidia.com/gpu.product: NVIDIA-H200}}
      - {node: amd, allocatable: {amd.com/gpu: 8}, labels: {amd.com/gpu.vram: 192G}}
    steps:
      - {pod: {gpu: 2}, nodeSelector: {kubernetes.io/hostname: gke}, charge: [2, 46068, 200]}
      - {pod: {gpu: 2}, nodeSelector: {kubernetes.io/hostname: karpenter}, charge: [2, 81920, 200]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: auto}, charge: [1, 5722, 100]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: aks}, charge: [1, 15360, 100]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: part}, charge: [1, 8192, 100]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: old}, charge: [1, 40536, 100]}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: named}, charge: [1, 143771, 100]}
      - {pod: {amd.com/gpu: 3}, charge: [3, 589824, 300], alone: true}

  a card that is cut into slices is not also whole:
    cluster: [{labelled-node: dgx, count: 8, allocatable: {gpu: 6, mig-1g.5gb: 14}, labels: {nvidia.com/mig.strategy: mixed}}]
    steps: [{pod: {gpu: 7}, refused: NeverFits, says: [only 6]}, {pod: {gpu: 6}, charge: [6, 245760, 600], placed: dgx}]

  a replica is its share of a card, rounded up:
    cluster:
      - {labelled-node: sliced, count: 2, memory: 23028, allocatable: {gpu: 10}, labels: {nvidia.com/gpu.replicas: 5}}
      - {labelled-node: mps, count: 1, allocatable: {gpu: 0, gpu.shared: 3}, labels: {nvidia.com/gpu.replicas: 3}}
      - {node: gke, allocatable: {gpu: 3}, labels: {cloud.google.com/gke-accelerator: nvidia-tesla-t4, cloud.google.com/gke-max-shared-clients-per-gpu: 3}}
    steps:
      - {pod: {gpu: 7}, charge: [7, 32242, 140], placed: sliced}
      - {pod: {gpu: 4}, charge: [4, 18424, 80], warns: [no room now]}
      - {pod: {gpu: 11}, refused: NeverFits}
      - {pod: {}, containers: [{name: a, limits: {gpu.shared: 2}}, {name: b, limits: {gpu.shared: 1}}], charge: [3, 40962, 102], alone: true, placed: mps}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: gke}, charge: [1, 5120, 34]}

  a card's replicas cost one card, under either name:
    cluster:
      - {labelled-node: sliced, count: 2, memory: 15360, allocatable: {gpu: 8}, labels: {nvidia.com/gpu.replicas: 4}}
      - {labelled-node: renamed, count: 1, memory: 15360, allocatable: {gpu: 0, gpu.shared: 4}, labels: {nvidia.com/gpu.replicas: 4}}
      - {running: {gpu: 2}, nodeName: sliced, schedulerName: default-scheduler}
      - {quota: {gpumem: 15360}}
    steps: [{pod: {gpu: 1}}, {pod: {gpu.shared: 1}}, {pod: {gpu.shared: 1}, refused: QuotaExceeded, says: [used 15360 MiB]}]

  a label that promises replicas which are not served yet makes nothing cheaper:
    cluster: [{labelled-node: early, count: 2, labels: {nvidia.com/gpu.replicas: 4}}]
    steps: [{pod: {gpu: 1}, charge: [1, 40960, 100]}]

  the cap of 1024 is on cards:
    cluster: [{labelled-node: many, count: 1, memory: 15360, allocatable: {gpu: 4096}, labels: {nvidia.com/gpu.replicas: 4096}}]
    steps: [{pod: {gpu: 1}, charge: [1, 4, 1]}, {pod: {gpu: 2000}, charge: [2000, 8000, 2000]}]

  a slice under the single strategy, or on GKE:
    cluster:
      - {labelled-node: single, count: 7, memory: 4864, labels: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB-MIG-1g.5gb, nvidia.com/mig.strategy: single}}
      - {node: gke, allocatable: {gpu: 2}, labels: {cloud.google.com/gke-accelerator: nvidia-tesla-a100, cloud.google.com/gke-gpu-partition-size: 3g.20gb}}
    steps:
      - {pod: {gpu: 3}, charge: [3, 14592, 45], placed: single}
      - {pod: {gpu: 4}, placed: single}
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: gke}, charge: [1, 20480, 43]}

  a slice's cores follow its card's slots, and its own key counts it:
    cluster:
      - {labelled-node: a30, count: 1, allocatable: {gpu: 0, mig-1g.6gb: 2, mig-2g.12gb: 1}, labels: {nvidia.com/gpu.product: NVIDIA-A30}}
      - {quota: {mig-1g.6gb: 1, gpugate.io/devices: 2}}
    steps:
      - {pod: {mig-1g.6gb: 1}, charge: [1, 6144, 25]}
      - {pod: {mig-1g.6gb: 1}, refused: QuotaExceeded, says: [limits.nvidia.com/mig-1g.6gb], omits: [gpugate.io/devices]}
      - {pod: {mig-2g.12gb: 1}, charge: [1, 12288, 50]}
      - {pod: {mig-2g.12gb: 1}, refused: QuotaExceeded, says: [gpugate.io/devices]}

  dynamic MIG books the slice's memory and cores:
    cluster: [*dynamic]
    steps:
      - {pod: {gpu: 1, gpumem-percentage: 100}, refused: NeverFits, says: [40192 MiB]}
      - {pod: {gpu: 1, gpumem: 4000, gpucores: 60}, charge: [1, 4864, 15], placed: mig}

  seven slices fit, at 105 cores:
    cluster: [*dynamic]
    steps: [{pod: {}, containers: [{name: a, limits: {gpu: 5, gpumem: 100}}, {name: b, limits: {gpu: 2, gpumem: 100}}], charge: [7, 34048, 105], placed: mig}]

  a slice needs a place, not only memory:
    cluster:
      - *dynamic
      - running: {gpu: 1, gpumem: 100}
        nodeName: mig
        holds: "mig-0,NVIDIA,4864,15:;"
        annotations: {hami.io/vgpu-mig-allocations: '[{"gpuUUID":"mig-0","placement":{"start":1,"size":1}}]'}
    steps:
      - {pod: {gpu: 2, gpumem: 9000}, placed: mig}
      - {pod: {gpu: 1, gpumem: 9000}, placed: null, warns: [cut into other slices]}
      - {pod: {gpu: 1, gpumem: 100}, placed: mig}

  a register with no slice sizes is rounded by the card's family and size:
    cluster:
      - {hami-node: h100, cards: [{type: NVIDIA H100 80GB HBM3, devmem: 81559, mode: mig}]}
      - {hami-node: h20, cards: [{type: NVIDIA-NVIDIA H20, devmem: 97871, mode: mig}]}
      - {hami-node: h200, cards: [{type: NVIDIA H200, devmem: 143771, mode: mig}]}
    steps:
      - {pod: {gpu: 1}, nodeSelector: {kubernetes.io/hostname: h100}, charge: [1, 81920, 100], placed: h100}
      - {pod: {gpu: 1, gpumem: 13000}, nodeSelector: {kubernetes.io/hostname: h20}, charge: [1, 24576, 29]}
      - {pod: {gpu: 1, gpumem: 13000}, nodeSelector: {kubernetes.io/hostname: h200}, charge: [1, 18432, 15]}

  Volcano takes one slice from each card, and keeps a card's template:
    cluster: [{volcano-node: mig, cards: [{model: A100-40, mode: mig}]}, {volcano-node: big, cards: [{model: A100, mode: mig}]}]
    steps:
      - {pod: {vgpu-number: 2, vgpu-memory: 4000}, refused: NeverFits}
      - {pod: {vgpu-number: 1}, nodeSelector: {kubernetes.io/hostname: big}, refused: NeverFits}
      - {pod: {vgpu-number: 1, vgpu-memory: 20000}, nodeSelector: {kubernetes.io/hostname: mig}, placed: mig}
      - {pod: {vgpu-number: 1, vgpu-memory: 4000}, nodeSelector: {kubernetes.io/hostname: mig}, placed: null, warns: [the pod may wait]}

  a bound pod pays at least what its scheduler recorded:
    cluster:
      - {hami-node: t4}
      - {running: {gpu: 1, gpumem-percentage: 50}, nodeName: t4, holds: "gone-0,NVIDIA,40960,0:;"}
      - {quota: {gpumem: 40960}}
    steps: [{pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [used 40960 MiB]}]

  a bound pod is priced on its node, whatever its selector says now:
    cluster:
      - *small
      - {labelled-node: big, memory: 81920}
      - {running: {gpu: 1}, nodeName: small, nodeSelector: {pool: renamed}, schedulerName: default-scheduler}
      - {quota: {gpumem: 15360}}
    steps: [{pod: {gpu: 1}, refused: QuotaExceeded, says: [used 15360 MiB]}]

  devices with no size are counted:
    cluster:
      - {node: n1, allocatable: {gpu.intel.com/i915: 4, gpu.intel.com/xe: 4, habana.ai/gaudi: 8, google.com/tpu: 4}}
      - {quota: {limits.gpu.intel.com/i915: 1, gpugate.io/devices: 6}}
    steps:
      - {pod: {gpu.intel.com/i915: 1, gpu.intel.com/millicores: 500}, charge: [1, 0, 100], alone: true}
      - {pod: {gpu.intel.com/i915: 1}, refused: QuotaExceeded, says: [limits.gpu.intel.com/i915]}
      - {pod: {gpu.intel.com/xe: 1}, alone: true}
      - {pod: {habana.ai/gaudi: 2}, alone: true}
      - {pod: {google.com/tpu: 4}, refused: QuotaExceeded, says: [gpugate.io/devices, "This would fit: 2 GPUs."]}

  Aliyun counts GiB, and npu-core counts parts of a chip:
    cluster:
      - {node: ack, allocatable: {aliyun.com/gpu-mem: 30, aliyun.com/gpu-count: 2}}
      - {node: npu, allocatable: {huawei.com/npu-core: 16}}
      - {quota: {gpugate.io/memory: 10Gi}}
    steps:
      - {pod: {aliyun.com/gpu-mem: 3}, charge: [1, 3072, 0], alone: true}
      - {pod: {huawei.com/npu-core: 2}, schedulerName: volcano, charge: [1, 6144, 2], alone: true}
      - {pod: {aliyun.com/gpu-mem: 2}, refused: QuotaExceeded}

  a profile of one's own takes the place of a built-in one for the same device:
    config: {profiles: {habana: {resources: {count: habana.ai/gaudi}, inventory: {format: capacity, memoryMiB: 98304}}}}
    cluster: [{node: n1, allocatable: {habana.ai/gaudi: 8}}]
    steps: [{pod: {habana.ai/gaudi: 1}, charge: [1, 98304, 0], scheduler: hami-scheduler}]
