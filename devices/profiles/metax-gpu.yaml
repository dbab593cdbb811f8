name: metax-gpu
hamiSection: [metax]
values: {resourceCountName: metax-tech.com/gpu}
resources: {count: "${resourceCountName}"}
stockResources: [metax-tech.com/gpu]
defaultCores: 100
inventory: {format: capacity, memoryMiB: 65536, idInfix: metax}
allocation: {record: hami.io/metax-gpu-devices-allocated}
