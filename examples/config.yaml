# Every key is optional. These are the defaults, and one pool that an autoscaler could bring.
mode: enforce
neverFits: auto
annotate: true
exemptNamespaces: [kube-system, kai-resource-reservation, kai-scale-adjust]
policy: {denyNodeName: true, denyPrivileged: true, denyDisableControl: true, denyVisibleDevices: warn}
hami: {enabled: true, schedulerName: hami-scheduler, memoryFactor: 1, defaultMemory: 0, defaultCores: 0}
volcano: {enabled: true, schedulerName: volcano, memoryFactor: 1}
kai: {enabled: true, schedulerName: kai-scheduler}
pools:
  - {dialect: hami, model: NVIDIA-Tesla T4, memoryMiB: 15360, cards: 4, labels: {pool: t4}}
