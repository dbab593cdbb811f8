# Native quota scopes. Each quota has a limit of 0, so a pod is refused exactly when it is in scope.
define:
  - &t4 {hami-node: t4}
  - &small {gpu: 1, gpumem: 10}
  - &ban {gpumem: 0}
  - &term {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}

cases:
  Terminating means that a deadline is set:
    cluster: [*t4, {quota: *ban, scopes: [Terminating]}]
    steps:
      - {pod: *small}
      - {pod: *small, activeDeadlineSeconds: 600, refused: QuotaExceeded}

  NotTerminating means that none is:
    cluster: [*t4, {quota: *ban, scopes: [NotTerminating]}]
    steps:
      - {pod: *small, activeDeadlineSeconds: 600}
      - {pod: *small, refused: QuotaExceeded}

  a pod with only GPU limits is BestEffort:
    cluster: [*t4, {quota: *ban, scopes: [BestEffort]}]
    steps:
      - {pod: *small, refused: QuotaExceeded}
      - {pod: {<<: *small, cpu: 0}, refused: QuotaExceeded}
      - {pod: {<<: *small, cpu: 500m}}

  CPU or memory in any container makes it NotBestEffort:
    cluster: [*t4, {quota: *ban, scopes: [NotBestEffort]}]
    steps:
      - {pod: *small}
      - {pod: {<<: *small, memory: 1Gi}, refused: QuotaExceeded}
      - {pod: *small, initContainers: [{name: fetch, requests: {cpu: 100m}}], refused: QuotaExceeded}

  the bare PriorityClass scope means any class:
    cluster: [*t4, {quota: *ban, scopes: [PriorityClass]}]
    steps:
      - {pod: *small}
      - {pod: *small, priorityClassName: low, refused: QuotaExceeded}

  NotIn also matches a pod with no class:
    cluster:
      - *t4
      - {quota: *ban, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high, top]}]}}
    steps:
      - {pod: *small, priorityClassName: top}
      - {pod: *small, priorityClassName: low, refused: QuotaExceeded}
      - {pod: *small, refused: QuotaExceeded}

  DoesNotExist matches only a pod with no class:
    cluster: [*t4, {quota: *ban, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: DoesNotExist}]}}]
    steps:
      - {pod: *small, priorityClassName: low}
      - {pod: *small, refused: QuotaExceeded}

  scopes and selector must all match:
    cluster:
      - *t4
      - quota: *ban
        scopes: [Terminating]
        scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}
    steps:
      - {pod: *small, priorityClassName: low}
      - {pod: *small, activeDeadlineSeconds: 600}
      - {pod: *small, priorityClassName: low, activeDeadlineSeconds: 600, refused: QuotaExceeded}

  CrossNamespacePodAffinity looks at every kind of term:
    cluster: [*t4, {quota: *ban, scopes: [CrossNamespacePodAffinity]}]
    steps:
      - {pod: *small, affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [*term]}}}
      - pod: *small
        affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{<<: *term, namespaceSelector: {}}]}}
        refused: QuotaExceeded
      - pod: *small
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {<<: *term, namespaces: [team-b]}}]
        refused: QuotaExceeded

  VolumeAttributesClass matches no pod:
    cluster:
      - *t4
      - {quota: *ban, scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: NotIn, values: [fast]}]}}
    steps:
      - {pod: *small}

  a scoped quota counts only the existing pods in its scope:
    cluster:
      - *t4
      - {quota: {gpumem: 1000}, scopes: [Terminating]}
      - {running: {gpu: 1, gpumem: 5000}, nodeName: t4}
      - {running: {gpu: 1, gpumem: 600}, nodeName: t4, activeDeadlineSeconds: 600}
    steps:
      - {pod: {gpu: 1, gpumem: 401}, activeDeadlineSeconds: 600, refused: QuotaExceeded, says: [used 600 MiB]}
      - {pod: {gpu: 1, gpumem: 400}, activeDeadlineSeconds: 600}
