# One slice of an Enflame card, asked for by its width or by its size.
name: enflame-drs
hamiSection: [enflame]
values:
  resourceNameDRSGCU: enflame.com/drs-gcu
  resourceNameGCUMemory: enflame.com/gcu-memory
  resourceNameGCUCore: enflame.com/gcu-core
resources: {count: "${resourceNameDRSGCU}", memory: "${resourceNameGCUMemory}", cores: "${resourceNameGCUCore}"}
defaultCount: 0
countIsSliceWidth: true
smallMemoryIsGiB: true
rules:
  - check: {value: memory, min: 1}
    when: [&bySize {value: count, is: absent}]
  - check: {value: cores, min: 1, max: 100}
    when: [*bySize]
  - derive: {value: memory, to: 1}
    when: [*bySize, {value: memory, is: absent}]
inventory: {format: sliceTable, annotation: enflame.com/gcu-drs-capacity, idInfix: enflame-drs}
selectors: {useUuid: [enflame.com/use-gpuuuid], noUseUuid: [enflame.com/nouse-gpuuuid]}
allocation: {record: hami.io/enflame-vgpu-devices-allocated}
