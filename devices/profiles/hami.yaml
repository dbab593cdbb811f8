# NVIDIA cards shared by HAMi.
name: hami
hamiSection: [nvidia]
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

schedulerName: hami-scheduler
resources:
  count: ${resourceCountName}
  memory: ${resourceMemoryName}
  percentage: ${resourceMemoryPercentageName}
  cores: ${resourceCoreName}
stockResources: [nvidia.com/gpu]
percentageAnnotation: nvidia.com/gpumem-percentage
memoryFactor: ${memoryFactor}
defaultCount: ${defaultGPUNum}
defaultMemory: ${defaultMemory}
defaultCores: ${defaultCores}
wholeCardTakesAllCores: true
runtimeClassName: ${runtimeClassName}
corePolicy: ${gpuCorePolicy}
overwriteEnv: ${overwriteEnv}
env:
  corePolicy: GPU_CORE_UTILIZATION_POLICY
  disableControl: CUDA_DISABLE_CONTROL
  visibleDevices: NVIDIA_VISIBLE_DEVICES
  noDevices: none
rules:
  - write: {env: CUDA_TASK_PRIORITY, fromLimit: "${resourcePriorityName}"}

inventory:
  format: json
  annotation: hami.io/node-nvidia-register
  cordonAnnotation: hami.io/device-cordon
  modelPrefix: NVIDIA-
booksSliceCores: true
selectors:
  useType: [nvidia.com/use-gputype]
  noUseType: [nvidia.com/nouse-gputype]
  useUuid: [nvidia.com/use-gpuuuid]
  noUseUuid: [nvidia.com/nouse-gpuuuid]
  mode: nvidia.com/vgpu-mode
  numaBind: nvidia.com/numa-bind
allocation:
  record: hami.io/vgpu-devices-allocated
  node: hami.io/vgpu-node
  slices: hami.io/vgpu-mig-allocations
  others:
    - hami.io/vgpu-devices-to-allocate
    - hami.io/vgpu-time
    - hami.io/bind-time
    - hami.io/bind-phase
placement:
  cardPolicy: spread
  cardPolicyAnnotation: hami.io/gpu-scheduler-policy
  cardOrders:
    binpack: [mostLoaded, highestNuma, highestIndex]
    spread: [leastLoaded, highestNuma, highestIndex]
  weightsAnnotation: hami.io/device-scoring-weights
  nodePolicy: binpack
  nodePolicyAnnotation: hami.io/node-scheduler-policy
  nodeScore: load
