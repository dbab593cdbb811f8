# Ascend 310P chips under Volcano's MindCluster mode, asked for by their AI cores.
name: npu-core
leftAlone: true
givesWay: true
resources: {cores: huawei.com/npu-core}
coresPerDevice: 8
defaultCount: 0
allowNodeName: true
allowPrivileged: true
rules:
  - derive: {value: count, from: cores, over: 8}
  - derive: {value: cores, from: cores, over: count}
  - derive: {value: memory, from: cores, times: 3072}
  - derive: {value: memory, to: 21527}
    when: [{value: cores, above: 4}]
inventory: {format: capacity, countedByCores: true, memoryMiB: 21527}
