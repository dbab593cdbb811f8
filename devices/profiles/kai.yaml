# NVIDIA cards shared by KAI-Scheduler, which is asked through pod annotations.
name: kai
schedulerName: kai-scheduler
quotaOf: hami
shares:
  fraction: gpu-fraction
  memory: gpu-memory
  count: gpu-fraction-num-devices
  container: gpu-fraction-container-name
  containerRequest: nvidia.com/container.*.gpu-memory.request
  containerLimit: nvidia.com/container.*.gpu-memory.limit
  excludes: nvidia.com/gpu
cardMemoryStep: 100
allowNodeName: true
allowPrivileged: true
# KAI's reservation and scaling pods stand in for pods that are already charged.
helperNamespaces: [kai-resource-reservation, kai-scale-adjust]
cardsFrom: [whole, hami]
allocation: {groupLabel: runai-gpu-group}
placement:
  cardPolicy: binpack
  cardOrders:
    binpack: [mostMemory, lowestIndex]
    spread: [leastMemory, lowestIndex]
  nodePolicy: binpack
  nodeScore: idleCards
queues: kai
