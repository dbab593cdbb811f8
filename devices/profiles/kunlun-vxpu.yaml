name: kunlun-vxpu
hamiSection: [kunlun]
values:
  resourceVCountName: kunlunxin.com/vxpu
  resourceVMemoryName: kunlunxin.com/vxpu-memory
resources: {count: "${resourceVCountName}", memory: "${resourceVMemoryName}"}
rules:
  - round: {value: memory, sizes: [24576, 49152], largest: 98304}
  - derive: {value: memory, to: 98304}
    when: [{value: memory, is: absent}]
  - derive: {value: cores, from: memory, times: 100, over: 98304}
inventory: {format: json, annotation: hami.io/node-register-xpu, ignoreCores: true}
selectors:
  useUuid: [hami.io/use-xpu-uuid, baidu.com/use-gpuuuid]
  noUseUuid: [hami.io/no-use-xpu-uuid, baidu.com/nouse-gpuuuid]
allocation: {record: hami.io/xpu-devices-allocated}
