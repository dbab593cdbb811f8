name: amd
hamiSection: [amd]
values:
  resourceCountName: amd.com/gpu
  resourceMemoryName: amd.com/gpumem
  resourceCoreName: amd.com/gpucores
resources: {count: "${resourceCountName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
usedAlone: [count]
defaultCores: 100
rules:
  - check: {value: cores, min: 1, max: 100}
# The register counts compute units, where pods ask in percent.
inventory: {format: json, annotation: hami.io/node-amd-register, ignoreCores: true}
selectors:
  useType: [amd.com/use-gputype]
  noUseType: [amd.com/nouse-gputype]
  useUuid: [amd.com/use-gpu-uuid]
  noUseUuid: [amd.com/nouse-gpu-uuid]
allocation: {record: hami.io/amd-devices-allocated}
