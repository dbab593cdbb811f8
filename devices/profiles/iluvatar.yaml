# Iluvatar: one profile for each chip.
name: ${commonWord}
hamiSection: [iluvatars]
values:
  resourceCountName: iluvatar.ai/${commonWord}-vgpu
  resourceMemoryName: iluvatar.ai/${commonWord}.vMem
  resourceCoreName: iluvatar.ai/${commonWord}.vCore
variants: [{commonWord: MR-V100}, {commonWord: MR-V50}, {commonWord: BI-V150}, {commonWord: BI-V100}]

resources: {count: "${resourceCountName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
memoryUnitMiB: 256
rules:
  # With several cards, the core limit is their total.
  - write: {value: cores, from: count, times: 100}
    when: [{value: count, above: 1}]
  - derive: {value: cores, from: cores, over: count}
  # The driver spells it so.
  - write: {env: SOL_CONTINER_NAME, from: container, ifAbsent: true}
inventory: {format: csv, annotation: "hami.io/node-${commonWord}-register"}
selectors:
  useUuid: ["hami.io/use-${commonWord}-uuid"]
  noUseUuid: ["hami.io/no-use-${commonWord}-uuid"]
allocation: {record: "hami.io/${commonWord}-devices-allocated"}
