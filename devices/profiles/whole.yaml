# NVIDIA's own device plugin: whole cards, MIG slices, and time-sliced or MPS replicas, under either of their names.
name: ${name}
variants:
  - {name: whole, count: nvidia.com/gpu, slicePrefix: nvidia.com/mig-, cardsFrom: [hami, whole], givesWay: false}
  - {name: shared, count: nvidia.com/gpu.shared, slicePrefix: "", cardsFrom: [shared], givesWay: true}

leftAlone: true
givesWay: ${givesWay}
quotaOf: hami
resources: {count: "${count}", slicePrefix: "${slicePrefix}"}
defaultCores: 100
allowNodeName: true
allowPrivileged: true
cardsFrom: ${cardsFrom}
inventory:
  format: labels
  labels:
    count: nvidia.com/gpu.count
    replicas: [nvidia.com/gpu.replicas, cloud.google.com/gke-max-shared-clients-per-gpu]
    renamedSuffix: .shared
    memory:
      - nvidia.com/gpu.memory
      - karpenter.k8s.aws/instance-gpu-memory
      - eks.amazonaws.com/instance-gpu-memory
    model:
      - nvidia.com/gpu.product
      - cloud.google.com/gke-accelerator
      - karpenter.k8s.aws/instance-gpu-name
      - eks.amazonaws.com/instance-gpu-name
      - karpenter.azure.com/sku-gpu-name
      - k8s.amazonaws.com/accelerator
    slice: cloud.google.com/gke-gpu-partition-size
    sliceInfix: -MIG-
    partitioned: node-role.kubernetes.io/mig-enabled
    strategy: nvidia.com/mig.strategy
placement:
  cardPolicy: none
  cardOrders: {none: [lowestIndex]}
  nodePolicy: spread
  nodeScore: idleCards
