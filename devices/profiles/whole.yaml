# Whole NVIDIA cards and MIG slices, from the stock device plugin.
name: whole
schedulerName: ""
quotaOf: hami
resources:
  count: nvidia.com/gpu
  slicePrefix: nvidia.com/mig-
usedAlone: [count]
defaultCores: 100
allowNodeName: true
allowPrivileged: true
cardsFrom: [whole, hami]
inventory:
  format: labels
  labels:
    count: nvidia.com/gpu.count
    replicas: nvidia.com/gpu.replicas
    memory: nvidia.com/gpu.memory
    model: nvidia.com/gpu.product
    partitioned: node-role.kubernetes.io/mig-enabled
    strategy: nvidia.com/mig.strategy
placement:
  cardPolicy: none
  cardOrders: {none: [lowestIndex]}
  nodePolicy: spread
  nodeScore: idleCards
