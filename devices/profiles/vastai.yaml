name: vastai
hamiSection: [vastai]
values: {resourceCountName: vastaitech.com/va}
resources: {count: "${resourceCountName}"}
stockResources: [vastaitech.com/va]
sharesWholeCards: true
inventory: {format: json, annotation: hami.io/node-va-register, ignoreCores: true}
selectors: {useUuid: [vastaitech.com/use-gpuuuid], noUseUuid: [vastaitech.com/nouse-gpuuuid]}
allocation: {record: hami.io/Vastai-devices-allocated}
