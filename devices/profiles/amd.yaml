name: amd
hamiSection: [amd]
values:
  resourceCountName: amd.com/gpu
  resourceMemoryName: amd.com/gpumem
  resourceCoreName: amd.com/gpucores
resources: {count: "${resourceCountName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
stockResources: [amd.com/gpu]
defaultCores: 100
rules:
  - check: {value: cores, min: 1, max: 100}
  - derive: {value: cores, to: 100}
    when: [{value: cores, equals: 0}]
inventory:
  format: json
  annotation: hami.io/node-amd-register
  # The register counts compute units, where pods ask in percent.
  ignoreCores: true
  labels:
    memoryGiB: [amd.com/gpu.vram, beta.amd.com/gpu.vram]
    model: [amd.com/gpu.product-name, beta.amd.com/gpu.product-name]
selectors:
  useType: [amd.com/use-gputype]
  noUseType: [amd.com/nouse-gputype]
  useUuid: [amd.com/use-gpu-uuid]
  noUseUuid: [amd.com/nouse-gpu-uuid]
allocation: {record: hami.io/amd-devices-allocated}
