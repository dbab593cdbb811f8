name: hygon
hamiSection: [hygon]
values:
  resourceCountName: hygon.com/dcunum
  resourceMemoryName: hygon.com/dcumem
  resourceCoreName: hygon.com/dcucores
  memoryFactor: 1
resources: {count: "${resourceCountName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
stockResources: [hygon.com/dcunum, hygon.com/dcu]
memoryFactor: ${memoryFactor}
defaultCores: 100
inventory: {format: csv, annotation: hami.io/node-dcu-register}
selectors:
  useType: [hygon.com/use-dcutype]
  noUseType: [hygon.com/nouse-dcutype]
  useUuid: [hygon.com/use-gpuuuid]
  noUseUuid: [hygon.com/nouse-gpuuuid]
allocation: {record: hami.io/dcu-devices-allocated}
