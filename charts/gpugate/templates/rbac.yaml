{{- $name := include "gpugate.name" . -}}
{{- $selfManaged := eq .Values.tls.mode "self-managed" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
  {{- with (.Values.serviceAccount).annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes, resourcequotas, limitranges], verbs: [list, watch]}
  # That it exists shows an autoscaler.
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods, namespaces], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [resourcequotas/status], verbs: [patch]}
  - {apiGroups: [gpugate.io], resources: [gpubudgets], verbs: [list, watch]}
  - {apiGroups: [gpugate.io], resources: [gpubudgets/status], verbs: [patch]}
  - {apiGroups: [gpugate.io], resources: [appliedgpubudgets], verbs: [list, watch, create, update, delete]}
  - {apiGroups: [scheduling.volcano.sh, scheduling.run.ai], resources: [queues], verbs: [list, watch]}
  {{- if $selfManaged }}
  # To keep caBundle current.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get, list, watch, patch]
  {{- end }}
---
# Part of view, and through that of edit and admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-view
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [gpugate.io], resources: [appliedgpubudgets], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
rules:
  # The ledgers, one for each limited namespace and each budget.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, update, delete]}
  {{- if $selfManaged }}
  # RBAC cannot limit create to one name.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "gpugate.secretName" . }}]
    verbs: [get, list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
