name: metax-sgpu
hamiSection: [metax]
values:
  resourceVCountName: metax-tech.com/sgpu
  resourceVMemoryName: metax-tech.com/vmemory
  resourceVCoreName: metax-tech.com/vcore
resources: {count: "${resourceVCountName}", memory: "${resourceVMemoryName}", cores: "${resourceVCoreName}"}
memoryUnitMiB: 1024
readsByteSuffixes: true
defaultCores: 100
rules:
  - check: {annotation: &class metax-tech.com/sgpu-app-class, oneOf: [online, offline]}
  - check: {value: count, max: 1}
    when: [{annotation: *class, is: present}]
    because: a pod with an application class takes one card
  - check: {annotation: &qos metax-tech.com/sgpu-qos-policy, oneOf: [best-effort, fixed-share, burst-share]}
    when: [&offline {annotation: *class, not: online}]
  - write: {annotation: *qos, to: best-effort, ifAbsent: true}
    when: [*offline]
  # The scheduler books no cores for an online pod.
  - derive: {value: cores, to: 0}
    when: [{annotation: *class, equals: online}]
inventory:
  format: json
  annotation: metax-tech.com/node-gpu-devices
  fields: {id: uuid, model: model, slots: totalDevCount, memory: totalVRam, cores: totalCompute, health: healthy}
selectors: {useUuid: [metax-tech.com/use-gpuuuid], noUseUuid: [metax-tech.com/nouse-gpuuuid]}
allocation: {record: hami.io/metax-sgpu-devices-allocated}
