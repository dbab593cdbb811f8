name: kunlun-xpu
hamiSection: [kunlun]
values: {resourceCountName: kunlunxin.com/xpu}
resources: {count: "${resourceCountName}"}
stockResources: [kunlunxin.com/xpu]
defaultCores: 100
inventory: {format: capacity, memoryMiB: 98304, idInfix: kunlun}
selectors:
  useUuid: [hami.io/use-xpu-uuid, baidu.com/use-gpuuuid]
  noUseUuid: [hami.io/no-use-xpu-uuid, baidu.com/nouse-gpuuuid]
allocation: {record: hami.io/kunlun-allocated}
