# Huawei Ascend: one profile for each chip.
name: ${commonWord}
hamiSection: [vnpus.configs, vnpus]
values:
  resourceName: huawei.com/${commonWord}
  resourceMemoryName: huawei.com/${commonWord}-memory
  resourceCoreName: huawei.com/${commonWord}-core
  memoryFactor: 1
  superPod: false
  runtimeClassName: ""
  overwriteEnv: false
  templates: []
variants:
  - commonWord: Ascend910A
    memoryAllocatable: 32768
    memoryCapacity: 32768
    templates: [2184, 4369, 8738, 17476]
  - commonWord: Ascend910B2
    memoryAllocatable: 65536
    memoryCapacity: 65536
    templates: [8192, 16384, 32768]
  - commonWord: Ascend910B3
    memoryAllocatable: 65536
    memoryCapacity: 65536
    templates: [16384, 32768]
  - commonWord: Ascend910B4-1
    memoryAllocatable: 65536
    memoryCapacity: 65536
    templates: [16384, 32768]
  - commonWord: Ascend910B4
    memoryAllocatable: 32768
    memoryCapacity: 32768
    templates: [8192, 16384]
  - commonWord: Ascend310P
    memoryAllocatable: 21527
    memoryCapacity: 24576
    templates: [3072, 6144, 12288]
  - commonWord: Ascend910C
    memoryAllocatable: 65536
    memoryCapacity: 65536
    templates: [16384, 32768]
    superPod: true

resources: {count: "${resourceName}", memory: "${resourceMemoryName}", cores: "${resourceCoreName}"}
stockResources: [huawei.com/Ascend310P, huawei.com/Ascend910]
memoryFactor: ${memoryFactor}
runtimeClassName: ${runtimeClassName}
overwriteEnv: ${overwriteEnv}
env: {visibleDevices: ASCEND_VISIBLE_DEVICES, noDevices: ""}
rules:
  - check: {value: count, multipleOf: 2, except: [1]}
    if: ${superPod}
    because: its chips come in pairs
  - check: {value: cores, max: 0}
    when: [&hard {annotation: huawei.com/vnpu-mode, not: hami-core}]
    because: "cores can be asked for only with the annotation huawei.com/vnpu-mode: hami-core"
  - write: {value: memory, to: "${memoryAllocatable}"}
    when: [{value: memory, is: absent}]
  - round: {value: memory, sizes: "${templates}", largest: "${memoryAllocatable}", ceiling: "${memoryCapacity}"}
    when: [*hard]
  # HAMi's webhook pairs a part of a chip too, but refuses such a pair if it finds one already written.
  - write: {value: count, to: 2}
    if: ${superPod}
    whenRouted: true
    when: [&single {value: count, equals: 1}, {value: memory, equals: "${memoryAllocatable}"}]
  - write: {value: count, to: 2}
    if: ${superPod}
    whenRouted: true
    when: [*single, {annotation: huawei.com/vnpu-mode, equals: hami-core}]
  - check: {value: memory, oneOf: ["${memoryAllocatable}"]}
    unless: ${superPod}
    when: [*hard, {value: count, above: 1}]
    because: several devices must be whole ones
  - check: {value: memory, oneOf: ["${memoryAllocatable}"]}
    if: ${superPod}
    when: [*hard, {value: count, above: 2}]
    because: more than one pair of devices must be whole ones
  - derive: {value: memory, to: "${memoryAllocatable}"}
    when: [{value: memory, equals: 0}]
inventory:
  format: json
  annotation: hami.io/node-register-${commonWord}
  ignoreCores: true
  memoryMiB: ${memoryAllocatable}
selectors:
  useUuid: ["hami.io/use-${commonWord}-uuid"]
  noUseUuid: ["hami.io/no-use-${commonWord}-uuid"]
allocation: {record: "hami.io/${commonWord}-devices-allocated"}
