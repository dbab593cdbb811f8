name: biren
hamiSection: [biren]
values: {resourceCountName: birentech.com/gpu}
resources: {count: "${resourceCountName}"}
stockResources: [birentech.com/gpu]
sharesWholeCards: true
inventory: {format: json, annotation: hami.io/node-biren-register, ignoreCores: true}
selectors: {useUuid: [birentech.com/use-gpuuuid], noUseUuid: [birentech.com/nouse-gpuuuid]}
allocation: {record: hami.io/Biren-devices-allocated}
