name: cambricon
hamiSection: [cambricon]
values:
  resourceCountName: cambricon.com/vmlu
  resourceMemoryName: cambricon.com/mlu.smlu.vmemory
  resourceCoreName: cambricon.com/mlu.smlu.vcore
resources: {count: "${resourceCountName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
stockResources: [cambricon.com/mlu]
memoryUnitMiB: 256
defaultCores: 100
inventory: {format: capacity, countedByCores: true, idInfix: cambricon-mlu}
selectors: {useUuid: [cambricon.com/use-gpuuuid], noUseUuid: [cambricon.com/nouse-gpuuuid]}
allocation: {record: hami.io/cambricon-mlu-devices-allocated}
