# Budgets over several namespaces. The limits on models are in models.yaml.
define:
  - &node {hami-node: t4}
  - &teams
    - {namespace: team-a, labels: {team: research}}
    - {namespace: team-b, labels: {team: research}}
    - {namespace: team-c, labels: {team: sales}}
  - &six {budget: {gpugate.io/memory: 6Gi}}

cases:
  a budget holds the sum of its namespaces:
    cluster: [*node, *teams, *six]
    steps:
      - {pod: {gpu: 2, gpumem: 1024}, charge: [2, 2048, 0]}
      - pod: {gpu: 1, gpumem: 4097}
        namespace: team-b
        refused: QuotaExceeded
        says: ["exceeded budget: research, gpugate.io/memory: requested 4097 MiB, used 2048 MiB, limit 6144 MiB"]
        omits: [team-a]
      - {pod: {gpu: 1, gpumem: 4096}, namespace: team-b}
      - {pod: {gpu: 1, gpumem: 1}, refused: QuotaExceeded, says: [Nothing is left]}

  a namespace outside it is neither counted nor held:
    cluster: [*node, *teams, *six]
    steps:
      - {pod: {gpu: 1, gpumem: 7000}, namespace: team-c}
      - {pod: {gpu: 1, gpumem: 6144}}
      - {pod: {gpu: 1, gpumem: 1}, namespace: team-b, refused: QuotaExceeded}
      - {pod: {gpu: 1, gpumem: 1}, namespace: team-c}

  pods that are already there count, and finished ones do not:
    cluster:
      - [*node, *teams, *six]
      - {running: {gpu: 1, gpumem: 6000}, namespace: team-b, nodeName: t4}
      - {running: {gpu: 1, gpumem: 6000}, namespace: team-b, nodeName: t4, phase: Succeeded}
    steps:
      - {pod: {gpu: 1, gpumem: 145}, refused: QuotaExceeded, says: [used 6000 MiB]}
      - {pod: {gpu: 1, gpumem: 144}}

  pods of one name in two namespaces are two pods:
    cluster: [*node, *teams, *six]
    steps:
      - {pod: {gpu: 1, gpumem: 4000}, name: same}
      - {pod: {gpu: 1, gpumem: 4000}, name: same, namespace: team-b, refused: QuotaExceeded}

  a pod must fit its quota and its budget, and a refusal by one costs nothing in the other:
    cluster: [*node, *teams, *six, {quota: {gpumem: 1500}}]
    steps:
      - {pod: {gpu: 1, gpumem: 1501}, refused: QuotaExceeded, says: ["exceeded quota: budget"], omits: [research]}
      - {pod: {gpu: 1, gpumem: 5000}, namespace: team-b}
      - {pod: {gpu: 1, gpumem: 1500}, refused: QuotaExceeded, says: ["exceeded budget: research"], omits: [exceeded quota]}
      - {pod: {gpu: 1, gpumem: 1144}}

  every budget that selects the namespace applies:
    cluster:
      - [*node, *teams, *six]
      - budget: {gpucores: 100}
        name: everyone
        namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}
    steps:
      - {pod: {gpu: 1, gpumem: 10, gpucores: 70}, namespace: team-c}
      - pod: {gpu: 2, gpumem: 10, gpucores: 16}
        refused: QuotaExceeded
        says: ["exceeded budget: everyone", requested 32 cores, "This would fit: 2 GPUs x 15 cores"]
      - {pod: {gpu: 2, gpumem: 10, gpucores: 15}}

  a selector can name namespaces, and leave some out:
    cluster:
      - [*node, *teams]
      - budget: {gpugate.io/devices: 1}
        namespaceSelector:
          matchExpressions:
            - {key: kubernetes.io/metadata.name, operator: In, values: [team-a, team-b, team-c]}
            - {key: team, operator: NotIn, values: [sales]}
    steps:
      - {pod: {gpu: 1, gpumem: 10}, namespace: team-c}
      - {pod: {gpu: 1, gpumem: 10}}
      - {pod: {gpu: 1, gpumem: 10}, namespace: team-b, refused: QuotaExceeded}

  a budget has scopes:
    cluster:
      - [*node, *teams]
      - budget: {gpugate.io/memory: 1Gi}
        scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
      - {budget: {gpugate.io/devices: 0}, name: no-deadlines, scopes: [Terminating]}
    steps:
      - {pod: {gpu: 1, gpumem: 1025}}
      - {pod: {gpu: 1, gpumem: 1025}, priorityClassName: high, refused: QuotaExceeded, says: [research]}
      - {pod: {gpu: 1, gpumem: 1}, activeDeadlineSeconds: 60, refused: QuotaExceeded, says: [no-deadlines]}

  a suggestion must fit the budget as well as the quota:
    cluster: [*node, *teams, {quota: {gpumem: 1000}}, {budget: {gpugate.io/devices: 1}}]
    steps:
      - {pod: {gpu: 2, gpumem: 600}, refused: QuotaExceeded, says: ["This would fit: 1 GPU x 600 MiB."], omits: [x 500]}

  workloads are held to it when they are applied:
    cluster: [*node, *teams, *six, {running: {gpu: 1, gpumem: 4000}, namespace: team-b, nodeName: t4}]
    steps:
      - {workload: Deployment, of: {pod: {gpu: 1, gpumem: 6145}}, refused: QuotaExceeded, says: ["exceeded budget: research"]}
      - {workload: Job, replicas: 3, of: {pod: {gpu: 1, gpumem: 1000}}, warns: [only 2 of 3 pods fit in budget research]}

  warn mode admits the pod and still charges the team:
    cluster:
      - [*node, *six]
      - {namespace: team-a, labels: {team: research, gpugate.io/mode: warn}}
      - {namespace: team-b, labels: {team: research}}
    steps:
      - {pod: {gpu: 1, gpumem: 7000}, warns: ["would be refused: exceeded budget: research"]}
      - {pod: {gpu: 1, gpumem: 1}, namespace: team-b, refused: QuotaExceeded, says: [used 7000 MiB]}

  a memory limit in a budget needs the card's size:
    cluster: [{node: bare, allocatable: {gpu: 1}}, *teams, *six]
    steps:
      - {pod: {gpu: 1}, refused: UnknownCardSize, says: [gpugate.io/memory of budget research]}
