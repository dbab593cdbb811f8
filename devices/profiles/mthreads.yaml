name: mthreads
hamiSection: [mthreads]
values:
  resourceCountName: mthreads.com/vgpu
  resourceMemoryName: mthreads.com/sgpu-memory
  resourceCoreName: mthreads.com/sgpu-core
resources: {count: "${resourceCountName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
stockResources: [mthreads.com/gpu, mthreads.com/sgpu-memory, mthreads.com/sgpu-core]
memoryUnitMiB: 512
coresPerDevice: 16
rules:
  - check: {value: memory, oneOf: [2, 4, 8, 16, 32, 64, 96]}
    when: [{value: count, equals: 1}]
  # With no memory figure, or with several cards, the cards are whole and the limits are their totals.
  - write: {value: cores, from: count, times: 16}
    when: [&unsized {value: memory, is: absent}]
  - write: {value: memory, from: count, times: 96}
    when: [*unsized]
  - write: {value: cores, from: count, times: 16}
    when: [&several {value: count, above: 1}]
  - write: {value: memory, from: count, times: 96}
    when: [*several]
  - write: {annotation: mthreads.com/request-gpu-num, from: count}
    when: [*several]
  - derive: {value: memory, from: memory, over: count}
  - derive: {value: cores, from: cores, over: count}
inventory: {format: capacity, countedByCores: true, idInfix: mthreads}
selectors: {useUuid: [mthreads.ai/use-gpuuuid], noUseUuid: [mthreads.ai/nouse-gpuuuid]}
allocation: {record: hami.io/mthreads-vgpu-devices-allocated}
