# Every key that a release has accepted. Add to it, and take nothing out.
mode: warn
neverFits: warn
exemptNamespaces: [ops]
policy: {denyNodeName: false, denyPrivileged: false, denyDisableControl: false}
ledger: {keepSeconds: 0.5, expirySeconds: 90}
pools: [{dialect: acme, model: Z1, memoryMiB: 4096, cards: 2, labels: {pool: z}}]
hami: {defaultMemory: 100}
volcano: {memoryFactor: 10}
kai: {enabled: no}
profiles:
  acme:
    enabled: true
    schedulerName: acme-scheduler
    quotaOf: acme
    resources: {count: a.io/npu, memory: a.io/mem, percentage: a.io/percent, cores: a.io/cores, slicePrefix: a.io/part-}
    usedAlone: [count]
    percentageAnnotation: a.io/percent
    memoryUnitMiB: 2
    memoryFactor: 2
    coresPerDevice: 16
    cardMemoryStep: 4
    assumedMemoryMiB: 4096
    defaultCount: 1
    defaultMemory: 64
    defaultCores: 1
    wholeCardTakesAllCores: true
    rewritePercentage: true
    readsByteSuffixes: true
    countIsSliceWidth: false
    smallMemoryIsGiB: false
    sharesWholeCards: false
    initContainers: false
    allowNodeName: true
    allowPrivileged: true
    helperNamespaces: [acme-system]
    runtimeClassName: acme
    corePolicy: force
    overwriteEnv: true
    env: {corePolicy: A_POLICY, disableControl: A_OFF, visibleDevices: A_VISIBLE, noDevices: none}
    cardsFrom: [acme]
    queues: volcano
    selectors:
      {useType: [a.io/t], noUseType: [a.io/no-t], useUuid: [a.io/u], noUseUuid: [a.io/no-u], mode: a.io/m, numaBind: a.io/n, literal: true}
    allocation: {record: a.io/record, node: a.io/node, groupLabel: a.io/group, others: [a.io/time]}
    rules:
      - check: {value: count, min: 1, max: 8, multipleOf: 2, except: [1]}
        when: [{value: memory, is: present}, {value: cores, above: 0}, {annotation: a.io/x, not: y}]
        because: they come in pairs
        if: true
      - {check: {annotation: a.io/x, oneOf: [y]}, when: [{value: count, equals: 1}, {value: cores, is: absent}], unless: false}
      - round: {value: memory, sizes: [16, {memory: 32}], largest: 64, ceiling: 128}
      - write: {value: cores, from: count, times: 2, over: 2}
      - derive: {value: cores, from: cores, over: count}
      - derive: {value: cores, to: 1}
      - write: {env: A_COUNT, from: count, ifAbsent: true}
      - write: {env: A_NAME, from: container}
      - write: {env: A_PRIORITY, fromLimit: a.io/priority}
      - write: {annotation: a.io/seen, to: "yes"}
    inventory:
      format: csv
      annotation: a.io/register
      cordonAnnotation: a.io/cordon
      columns: [id, slots, memory, cores, model, numa, health, index, mode]
      requiredColumns: 3
      fields: {id: uuid}
      memoryInUnits: true
      ignoreCores: true
      countedByCores: false
      memoryMiB: 4096
      idInfix: Z
      geometries: [{models: [Z1], slices: {1024: 4}}]
      labels: {count: a.io/c, replicas: a.io/r, memory: a.io/m, model: a.io/p, partitioned: a.io/cut, strategy: a.io/s}
    placement:
      cardOrders:
        all: [mostLoaded, leastLoaded, mostMemory, leastMemory, fewestSharers, highestNuma, lowestNuma, highestIndex, lowestIndex]
      cardPolicy: all
      nodePolicy: spread
      nodeScore: chosenCards
      cardPolicyAnnotation: a.io/card-policy
      nodePolicyAnnotation: a.io/node-policy
      weightsAnnotation: a.io/weights
      checksHealth: false
  by-annotation:
    shares: {fraction: b.io/fraction, memory: b.io/memory, count: b.io/count, container: b.io/container, excludes: a.io/npu}
