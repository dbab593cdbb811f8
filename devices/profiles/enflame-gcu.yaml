# Whole Enflame cards. Their nodes publish no memory size: set inventory.memoryMiB to price them.
name: enflame-gcu
hamiSection: [enflame]
values: {resourceNameGCU: enflame.com/gcu}
resources: {count: "${resourceNameGCU}"}
stockResources: [enflame.com/gcu]
defaultCores: 100
inventory: {format: capacity, idInfix: GCU}
allocation: {record: hami.io/enflame-gcu-devices-allocated}
