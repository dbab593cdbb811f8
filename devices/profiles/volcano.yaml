# NVIDIA cards shared by Volcano's deviceshare plugin.
name: volcano
schedulerName: volcano
resources:
  count: volcano.sh/vgpu-number
  memory: volcano.sh/vgpu-memory
  percentage: volcano.sh/vgpu-memory-percentage
  cores: volcano.sh/vgpu-cores
percentageAnnotation: volcano.sh/vgpu-memory-percentage
# No node advertises the percentage resource, so a pod that keeps it stays Pending.
rewritePercentage: true
initContainers: false
allowPrivileged: true
env: {disableControl: CUDA_DISABLE_CONTROL}

inventory:
  format: csv
  annotation: volcano.sh/node-vgpu-register
  columns: [id, slots, memory, model, health, mode]
  requiredColumns: 5
  memoryInUnits: true
  geometries:
    - {models: [A30], slices: {6144: 4, 12288: 2, 24576: 1}}
    - {models: [A100-SXM4-40GB, A100-40GB-PCIe, A100-PCIE-40GB], slices: {5120: 7, 10240: 3, 20480: 2, 40960: 1}}
    - {models: [A100-SXM4-80GB, A100-80GB-PCIe, A100-PCIE-80GB], slices: {9728: 7, 19968: 3, 40192: 2, 80896: 1}}
  modelPrefix: NVIDIA-
oneSlicePerCard: true
selectors:
  useType: [nvidia.com/use-gputype]
  noUseType: [nvidia.com/nouse-gputype]
  useUuid: [volcano.sh/vgpu-use-gpuuuid]
  noUseUuid: [volcano.sh/vgpu-nouse-gpuuuid]
  mode: volcano.sh/vgpu-mode
  literal: true
allocation:
  record: volcano.sh/vgpu-ids-new
  node: volcano.sh/vgpu-node
  others: [volcano.sh/devices-to-allocate, volcano.sh/vgpu-time, volcano.sh/bind-time, volcano.sh/bind-phase]
placement:
  cardPolicy: none
  cardOrders:
    none: [highestIndex]
    binpack: [mostMemory, lowestIndex]
    spread: [fewestSharers, lowestIndex]
  nodePolicy: none
  nodeScore: chosenCards
  checksHealth: false
queues: volcano
