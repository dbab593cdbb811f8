# Written by ./dev generate, from config/match_names.cpp and devices/profiles. Do not edit.
exemptNamespaces:
  - kube-system
  - kai-resource-reservation
  - kai-scale-adjust
topLevelProfiles:
  - hami
  - volcano
  - kai
leadingProfile: hami
visibleDevicesAt: env.visibleDevices
cardPolicies:
  hami:
    - binpack
    - spread
  kai:
    - binpack
    - spread
  volcano:
    - none
    - binpack
    - spread
  "${name}":
    - none
roles:
  enabled: enabled
  schedulerName: scheduler
  helperNamespaces: exempt
  overwriteEnv: patchesEveryPod
  resources.count: count
  resources.memory: size
  resources.percentage: size
  resources.cores: size
  resources.slicePrefix: slicePrefix
  shares.fraction: share
  shares.memory: share
  shares.containerRequest: share
  shares.containerLimit: share
  shares.count: frozen
  shares.container: frozen
  env.visibleDevices: visibleDevices
  percentageAnnotation: frozen
  selectors.mode: frozen
  selectors.numaBind: frozen
  selectors.useType: frozen
  selectors.noUseType: frozen
  selectors.useUuid: frozen
  selectors.noUseUuid: frozen
  rules.when.annotation: frozen
profiles:
  - name: aliyun
    resources.count:
      - aliyun.com/gpu-count
    resources.memory:
      - aliyun.com/gpu-mem
    resources.cores:
      - aliyun.com/gpu-core.percentage
  - name: amd
    resources.count:
      - amd.com/gpu
    resources.memory:
      - amd.com/gpumem
    resources.cores:
      - amd.com/gpucores
    selectors.useType:
      - amd.com/use-gputype
    selectors.noUseType:
      - amd.com/nouse-gputype
    selectors.useUuid:
      - amd.com/use-gpu-uuid
    selectors.noUseUuid:
      - amd.com/nouse-gpu-uuid
  - name: Ascend910A
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend910A
    resources.memory:
      - huawei.com/Ascend910A-memory
    resources.cores:
      - huawei.com/Ascend910A-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend910A-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend910A-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: Ascend910B2
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend910B2
    resources.memory:
      - huawei.com/Ascend910B2-memory
    resources.cores:
      - huawei.com/Ascend910B2-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend910B2-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend910B2-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: Ascend910B3
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend910B3
    resources.memory:
      - huawei.com/Ascend910B3-memory
    resources.cores:
      - huawei.com/Ascend910B3-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend910B3-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend910B3-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: Ascend910B4-1
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend910B4-1
    resources.memory:
      - huawei.com/Ascend910B4-1-memory
    resources.cores:
      - huawei.com/Ascend910B4-1-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend910B4-1-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend910B4-1-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: Ascend910B4
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend910B4
    resources.memory:
      - huawei.com/Ascend910B4-memory
    resources.cores:
      - huawei.com/Ascend910B4-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend910B4-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend910B4-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: Ascend310P
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend310P
    resources.memory:
      - huawei.com/Ascend310P-memory
    resources.cores:
      - huawei.com/Ascend310P-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend310P-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend310P-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: Ascend910C
    overwriteEnv:
      - "false"
    resources.count:
      - huawei.com/Ascend910C
    resources.memory:
      - huawei.com/Ascend910C-memory
    resources.cores:
      - huawei.com/Ascend910C-core
    env.visibleDevices:
      - ASCEND_VISIBLE_DEVICES
    selectors.useUuid:
      - hami.io/use-Ascend910C-uuid
    selectors.noUseUuid:
      - hami.io/no-use-Ascend910C-uuid
    rules.when.annotation:
      - huawei.com/vnpu-mode
  - name: biren
    resources.count:
      - birentech.com/gpu
    selectors.useUuid:
      - birentech.com/use-gpuuuid
    selectors.noUseUuid:
      - birentech.com/nouse-gpuuuid
  - name: cambricon
    resources.count:
      - cambricon.com/vmlu
    resources.memory:
      - cambricon.com/mlu.smlu.vmemory
    resources.cores:
      - cambricon.com/mlu.smlu.vcore
    selectors.useUuid:
      - cambricon.com/use-gpuuuid
    selectors.noUseUuid:
      - cambricon.com/nouse-gpuuuid
  - name: intel-i915
    resources.count:
      - gpu.intel.com/i915
  - name: intel-xe
    resources.count:
      - gpu.intel.com/xe
  - name: gaudi
    resources.count:
      - habana.ai/gaudi
  - name: tpu
    resources.count:
      - google.com/tpu
  - name: enflame-drs
    resources.count:
      - enflame.com/drs-gcu
    resources.memory:
      - enflame.com/gcu-memory
    resources.cores:
      - enflame.com/gcu-core
    selectors.useUuid:
      - enflame.com/use-gpuuuid
    selectors.noUseUuid:
      - enflame.com/nouse-gpuuuid
  - name: enflame-gcu
    resources.count:
      - enflame.com/gcu
  - name: hami
    schedulerName:
      - hami-scheduler
    overwriteEnv:
      - "false"
    resources.count:
      - nvidia.com/gpu
    resources.memory:
      - nvidia.com/gpumem
    resources.percentage:
      - nvidia.com/gpumem-percentage
    resources.cores:
      - nvidia.com/gpucores
    env.visibleDevices:
      - NVIDIA_VISIBLE_DEVICES
    percentageAnnotation:
      - nvidia.com/gpumem-percentage
    selectors.mode:
      - nvidia.com/vgpu-mode
    selectors.numaBind:
      - nvidia.com/numa-bind
    selectors.useType:
      - nvidia.com/use-gputype
    selectors.noUseType:
      - nvidia.com/nouse-gputype
    selectors.useUuid:
      - nvidia.com/use-gpuuuid
    selectors.noUseUuid:
      - nvidia.com/nouse-gpuuuid
  - name: hygon
    resources.count:
      - hygon.com/dcunum
    resources.memory:
      - hygon.com/dcumem
    resources.cores:
      - hygon.com/dcucores
    selectors.useType:
      - hygon.com/use-dcutype
    selectors.noUseType:
      - hygon.com/nouse-dcutype
    selectors.useUuid:
      - hygon.com/use-gpuuuid
    selectors.noUseUuid:
      - hygon.com/nouse-gpuuuid
  - name: MR-V100
    resources.count:
      - iluvatar.ai/MR-V100-vgpu
    resources.memory:
      - iluvatar.ai/MR-V100.vMem
    resources.cores:
      - iluvatar.ai/MR-V100.vCore
    selectors.useUuid:
      - hami.io/use-MR-V100-uuid
    selectors.noUseUuid:
      - hami.io/no-use-MR-V100-uuid
  - name: MR-V50
    resources.count:
      - iluvatar.ai/MR-V50-vgpu
    resources.memory:
      - iluvatar.ai/MR-V50.vMem
    resources.cores:
      - iluvatar.ai/MR-V50.vCore
    selectors.useUuid:
      - hami.io/use-MR-V50-uuid
    selectors.noUseUuid:
      - hami.io/no-use-MR-V50-uuid
  - name: BI-V150
    resources.count:
      - iluvatar.ai/BI-V150-vgpu
    resources.memory:
      - iluvatar.ai/BI-V150.vMem
    resources.cores:
      - iluvatar.ai/BI-V150.vCore
    selectors.useUuid:
      - hami.io/use-BI-V150-uuid
    selectors.noUseUuid:
      - hami.io/no-use-BI-V150-uuid
  - name: BI-V100
    resources.count:
      - iluvatar.ai/BI-V100-vgpu
    resources.memory:
      - iluvatar.ai/BI-V100.vMem
    resources.cores:
      - iluvatar.ai/BI-V100.vCore
    selectors.useUuid:
      - hami.io/use-BI-V100-uuid
    selectors.noUseUuid:
      - hami.io/no-use-BI-V100-uuid
  - name: kai
    schedulerName:
      - kai-scheduler
    helperNamespaces:
      - kai-resource-reservation
      - kai-scale-adjust
    shares.fraction:
      - gpu-fraction
    shares.memory:
      - gpu-memory
    shares.containerRequest:
      - nvidia.com/container.*.gpu-memory.request
    shares.containerLimit:
      - nvidia.com/container.*.gpu-memory.limit
    shares.count:
      - gpu-fraction-num-devices
    shares.container:
      - gpu-fraction-container-name
  - name: kunlun-vxpu
    resources.count:
      - kunlunxin.com/vxpu
    resources.memory:
      - kunlunxin.com/vxpu-memory
    selectors.useUuid:
      - baidu.com/use-gpuuuid
      - hami.io/use-xpu-uuid
    selectors.noUseUuid:
      - baidu.com/nouse-gpuuuid
      - hami.io/no-use-xpu-uuid
  - name: kunlun-xpu
    resources.count:
      - kunlunxin.com/xpu
    selectors.useUuid:
      - baidu.com/use-gpuuuid
      - hami.io/use-xpu-uuid
    selectors.noUseUuid:
      - baidu.com/nouse-gpuuuid
      - hami.io/no-use-xpu-uuid
  - name: metax-gpu
    resources.count:
      - metax-tech.com/gpu
  - name: metax-sgpu
    resources.count:
      - metax-tech.com/sgpu
    resources.memory:
      - metax-tech.com/vmemory
    resources.cores:
      - metax-tech.com/vcore
    selectors.useUuid:
      - metax-tech.com/use-gpuuuid
    selectors.noUseUuid:
      - metax-tech.com/nouse-gpuuuid
    rules.when.annotation:
      - metax-tech.com/sgpu-app-class
  - name: mthreads
    resources.count:
      - mthreads.com/vgpu
    resources.memory:
      - mthreads.com/sgpu-memory
    resources.cores:
      - mthreads.com/sgpu-core
    selectors.useUuid:
      - mthreads.ai/use-gpuuuid
    selectors.noUseUuid:
      - mthreads.ai/nouse-gpuuuid
  - name: neuron
    resources.count:
      - aws.amazon.com/neuron
    resources.cores:
      - aws.amazon.com/neuroncore
  - name: npu-core
    resources.cores:
      - huawei.com/npu-core
  - name: vastai
    resources.count:
      - vastaitech.com/va
    selectors.useUuid:
      - vastaitech.com/use-gpuuuid
    selectors.noUseUuid:
      - vastaitech.com/nouse-gpuuuid
  - name: volcano
    schedulerName:
      - volcano
    resources.count:
      - volcano.sh/vgpu-number
    resources.memory:
      - volcano.sh/vgpu-memory
    resources.percentage:
      - volcano.sh/vgpu-memory-percentage
    resources.cores:
      - volcano.sh/vgpu-cores
    percentageAnnotation:
      - volcano.sh/vgpu-memory-percentage
    selectors.mode:
      - volcano.sh/vgpu-mode
    selectors.useType:
      - nvidia.com/use-gputype
    selectors.noUseType:
      - nvidia.com/nouse-gputype
    selectors.useUuid:
      - volcano.sh/vgpu-use-gpuuuid
    selectors.noUseUuid:
      - volcano.sh/vgpu-nouse-gpuuuid
  - name: whole
    resources.count:
      - nvidia.com/gpu
    resources.slicePrefix:
      - nvidia.com/mig-
  - name: shared
    resources.count:
      - nvidia.com/gpu.shared
hamiTemplates:
  - sections:
      - amd
    values:
      resourceCountName: amd.com/gpu
      resourceMemoryName: amd.com/gpumem
      resourceCoreName: amd.com/gpucores
    profile:
      name: amd
      resources.count:
        - "${resourceCountName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.cores:
        - "${resourceCoreName}"
      selectors.useType:
        - amd.com/use-gputype
      selectors.noUseType:
        - amd.com/nouse-gputype
      selectors.useUuid:
        - amd.com/use-gpu-uuid
      selectors.noUseUuid:
        - amd.com/nouse-gpu-uuid
  - sections:
      - vnpus.configs
      - vnpus
    values:
      resourceName: huawei.com/${commonWord}
      resourceMemoryName: huawei.com/${commonWord}-memory
      resourceCoreName: huawei.com/${commonWord}-core
      memoryFactor: 1
      superPod: false
      runtimeClassName: ""
      overwriteEnv: false
      templates: []
    profile:
      name: "${commonWord}"
      overwriteEnv:
        - "${overwriteEnv}"
      resources.count:
        - "${resourceName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.cores:
        - "${resourceCoreName}"
      env.visibleDevices:
        - ASCEND_VISIBLE_DEVICES
      selectors.useUuid:
        - hami.io/use-${commonWord}-uuid
      selectors.noUseUuid:
        - hami.io/no-use-${commonWord}-uuid
      rules.when.annotation:
        - huawei.com/vnpu-mode
  - sections:
      - biren
    values:
      resourceCountName: birentech.com/gpu
    profile:
      name: biren
      resources.count:
        - "${resourceCountName}"
      selectors.useUuid:
        - birentech.com/use-gpuuuid
      selectors.noUseUuid:
        - birentech.com/nouse-gpuuuid
  - sections:
      - cambricon
    values:
      resourceCountName: cambricon.com/vmlu
      resourceMemoryName: cambricon.com/mlu.smlu.vmemory
      resourceCoreName: cambricon.com/mlu.smlu.vcore
    profile:
      name: cambricon
      resources.count:
        - "${resourceCountName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.cores:
        - "${resourceCoreName}"
      selectors.useUuid:
        - cambricon.com/use-gpuuuid
      selectors.noUseUuid:
        - cambricon.com/nouse-gpuuuid
  - sections:
      - enflame
    values:
      resourceNameDRSGCU: enflame.com/drs-gcu
      resourceNameGCUMemory: enflame.com/gcu-memory
      resourceNameGCUCore: enflame.com/gcu-core
    profile:
      name: enflame-drs
      resources.count:
        - "${resourceNameDRSGCU}"
      resources.memory:
        - "${resourceNameGCUMemory}"
      resources.cores:
        - "${resourceNameGCUCore}"
      selectors.useUuid:
        - enflame.com/use-gpuuuid
      selectors.noUseUuid:
        - enflame.com/nouse-gpuuuid
  - sections:
      - enflame
    values:
      resourceNameGCU: enflame.com/gcu
    profile:
      name: enflame-gcu
      resources.count:
        - "${resourceNameGCU}"
  - sections:
      - nvidia
    values:
      resourceCountName: nvidia.com/gpu
      resourceMemoryName: nvidia.com/gpumem
      resourceMemoryPercentageName: nvidia.com/gpumem-percentage
      resourceCoreName: nvidia.com/gpucores
      resourcePriorityName: nvidia.com/priority
      defaultGPUNum: 1
      defaultMemory: 0
      defaultCores: 0
      memoryFactor: 1
      overwriteEnv: false
      runtimeClassName: ""
      gpuCorePolicy: default
    profile:
      name: hami
      schedulerName:
        - hami-scheduler
      overwriteEnv:
        - "${overwriteEnv}"
      resources.count:
        - "${resourceCountName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.percentage:
        - "${resourceMemoryPercentageName}"
      resources.cores:
        - "${resourceCoreName}"
      env.visibleDevices:
        - NVIDIA_VISIBLE_DEVICES
      percentageAnnotation:
        - nvidia.com/gpumem-percentage
      selectors.mode:
        - nvidia.com/vgpu-mode
      selectors.numaBind:
        - nvidia.com/numa-bind
      selectors.useType:
        - nvidia.com/use-gputype
      selectors.noUseType:
        - nvidia.com/nouse-gputype
      selectors.useUuid:
        - nvidia.com/use-gpuuuid
      selectors.noUseUuid:
        - nvidia.com/nouse-gpuuuid
  - sections:
      - hygon
    values:
      resourceCountName: hygon.com/dcunum
      resourceMemoryName: hygon.com/dcumem
      resourceCoreName: hygon.com/dcucores
      memoryFactor: 1
    profile:
      name: hygon
      resources.count:
        - "${resourceCountName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.cores:
        - "${resourceCoreName}"
      selectors.useType:
        - hygon.com/use-dcutype
      selectors.noUseType:
        - hygon.com/nouse-dcutype
      selectors.useUuid:
        - hygon.com/use-gpuuuid
      selectors.noUseUuid:
        - hygon.com/nouse-gpuuuid
  - sections:
      - iluvatars
    values:
      resourceCountName: iluvatar.ai/${commonWord}-vgpu
      resourceMemoryName: iluvatar.ai/${commonWord}.vMem
      resourceCoreName: iluvatar.ai/${commonWord}.vCore
    profile:
      name: "${commonWord}"
      resources.count:
        - "${resourceCountName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.cores:
        - "${resourceCoreName}"
      selectors.useUuid:
        - hami.io/use-${commonWord}-uuid
      selectors.noUseUuid:
        - hami.io/no-use-${commonWord}-uuid
  - sections:
      - kunlun
    values:
      resourceVCountName: kunlunxin.com/vxpu
      resourceVMemoryName: kunlunxin.com/vxpu-memory
    profile:
      name: kunlun-vxpu
      resources.count:
        - "${resourceVCountName}"
      resources.memory:
        - "${resourceVMemoryName}"
      selectors.useUuid:
        - baidu.com/use-gpuuuid
        - hami.io/use-xpu-uuid
      selectors.noUseUuid:
        - baidu.com/nouse-gpuuuid
        - hami.io/no-use-xpu-uuid
  - sections:
      - kunlun
    values:
      resourceCountName: kunlunxin.com/xpu
    profile:
      name: kunlun-xpu
      resources.count:
        - "${resourceCountName}"
      selectors.useUuid:
        - baidu.com/use-gpuuuid
        - hami.io/use-xpu-uuid
      selectors.noUseUuid:
        - baidu.com/nouse-gpuuuid
        - hami.io/no-use-xpu-uuid
  - sections:
      - metax
    values:
      resourceCountName: metax-tech.com/gpu
    profile:
      name: metax-gpu
      resources.count:
        - "${resourceCountName}"
  - sections:
      - metax
    values:
      resourceVCountName: metax-tech.com/sgpu
      resourceVMemoryName: metax-tech.com/vmemory
      resourceVCoreName: metax-tech.com/vcore
    profile:
      name: metax-sgpu
      resources.count:
        - "${resourceVCountName}"
      resources.memory:
        - "${resourceVMemoryName}"
      resources.cores:
        - "${resourceVCoreName}"
      selectors.useUuid:
        - metax-tech.com/use-gpuuuid
      selectors.noUseUuid:
        - metax-tech.com/nouse-gpuuuid
      rules.when.annotation:
        - metax-tech.com/sgpu-app-class
  - sections:
      - mthreads
    values:
      resourceCountName: mthreads.com/vgpu
      resourceMemoryName: mthreads.com/sgpu-memory
      resourceCoreName: mthreads.com/sgpu-core
    profile:
      name: mthreads
      resources.count:
        - "${resourceCountName}"
      resources.memory:
        - "${resourceMemoryName}"
      resources.cores:
        - "${resourceCoreName}"
      selectors.useUuid:
        - mthreads.ai/use-gpuuuid
      selectors.noUseUuid:
        - mthreads.ai/nouse-gpuuuid
  - sections:
      - awsneuron
    values:
      resourceCountName: aws.amazon.com/neuron
      resourceCoreName: aws.amazon.com/neuroncore
    profile:
      name: neuron
      resources.count:
        - "${resourceCountName}"
      resources.cores:
        - "${resourceCoreName}"
  - sections:
      - vastai
    values:
      resourceCountName: vastaitech.com/va
    profile:
      name: vastai
      resources.count:
        - "${resourceCountName}"
      selectors.useUuid:
        - vastaitech.com/use-gpuuuid
      selectors.noUseUuid:
        - vastaitech.com/nouse-gpuuuid
