{{- /* The defaults are repeated for helm upgrade --reuse-values, which keeps those of the older chart. */ -}}
{{- $values := .Values.flowControl | default dict -}}
{{- if dig "enabled" true $values -}}
{{- $name := include "gpugate.name" . -}}
# A create holds a seat of its sender's priority level while it waits for gpugate. If the ledger write needed one of the
# same, a burst would deadlock.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ $values.shares | default 10 }}
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing: {queues: 16, handSize: 4, queueLengthLimit: 100}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ $name }}
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
spec:
  matchingPrecedence: {{ $values.precedence | default 700 }}
  priorityLevelConfiguration: {name: {{ $name }}}
  distinguisherMethod: {type: ByNamespace}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}}
      resourceRules:
        - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}
{{- end }}
