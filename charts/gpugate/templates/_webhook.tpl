{{- define "gpugate.webhook.metadata" -}}
{{- /* Or AKS adds to each namespaceSelector, and the next upgrade conflicts with it. */ -}}
{{- $annotations := merge (dict) (.Values.webhook.annotations | default dict) (dict "admissions.enforcer/disabled" "true") -}}
{{- $injected := regexMatch "(?im)inject.*ca|ca-?(bundle-?)?inject|/inject$" (keys $annotations | join "\n") -}}
{{- if eq .Values.tls.mode "cert-manager" -}}
  {{- $certificate := printf "%s/%s" .Release.Namespace (include "gpugate.name" .) -}}
  {{- $_ := set $annotations "cert-manager.io/inject-ca-from" $certificate -}}
{{- else if and (eq .Values.tls.mode "existing-secret") (not .Values.tls.existingSecret.caBundle) (not $injected) -}}
  {{- fail "tls.existingSecret.caBundle is required, unless webhook.annotations has it injected, as cert-manager.io/inject-ca-from does" -}}
{{- end -}}
name: {{ include "gpugate.name" . }}
labels:
  {{- include "gpugate.labels" . | nindent 2 }}
annotations:
  {{- toYaml $annotations | nindent 2 }}
{{- end -}}

{{- define "gpugate.failurePolicy" -}}
{{- $enforces := eq (dig "mode" "enforce" (.Values.config | default dict)) "enforce" -}}
{{- .Values.webhook.failurePolicy | default (ternary "Fail" "Ignore" $enforces) -}}
{{- end -}}

{{/* What all entries share. Takes (list root path failurePolicy matchNames). */}}
{{- define "gpugate.webhook.entry" -}}
{{- $root := index . 0 -}}
admissionReviewVersions: [v1]
sideEffects: NoneOnDryRun
failurePolicy: {{ index . 2 }}
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "gpugate.name" $root }}
    namespace: {{ $root.Release.Namespace | quote }}
    port: {{ $root.Values.service.port }}
    path: {{ index . 1 }}
  {{- /* In the other modes the field belongs to gpugate or cert-manager, and an upgrade must leave it alone. */}}
  {{- if and (eq $root.Values.tls.mode "existing-secret") $root.Values.tls.existingSecret.caBundle }}
  caBundle: {{ b64enc $root.Values.tls.existingSecret.caBundle }}
  {{- end }}
{{- /* The API server owns this label, so a tenant cannot opt out. */}}
namespaceSelector:
  matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: {{ toJson (index . 3).exemptNamespaces }}
{{- end -}}
