{{/* 50 characters leave room for the suffixes that other objects add. */}}
{{- define "gpugate.name" -}}
{{- $name := ternary .Release.Name (printf "%s-gpugate" .Release.Name) (contains "gpugate" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "gpugate.selector" -}}
app.kubernetes.io/name: gpugate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "gpugate.labels" -}}
{{- $own := dict "app.kubernetes.io/version" .Chart.Version "app.kubernetes.io/managed-by" .Release.Service
      "helm.sh/chart" (printf "%s-%s" .Chart.Name .Chart.Version) -}}
{{- merge (include "gpugate.selector" . | fromYaml) $own (.Values.commonLabels | default dict) | toYaml -}}
{{- end -}}

{{- define "gpugate.image" -}}
{{- with .Values.image }}{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.Version }}{{ end }}{{ end -}}
{{- end -}}

{{/* The metadata of a namespaced object. Further labels may follow it. */}}
{{- define "gpugate.metadata" -}}
name: {{ include "gpugate.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "gpugate.labels" . | nindent 2 }}
{{- end -}}

{{/* Each mode has its own Secret, so that after a change of mode neither writer meets the other's keys. */}}
{{- define "gpugate.secretName" -}}
{{- if eq .Values.tls.mode "existing-secret" -}}
{{- required "tls.existingSecret.name is required when tls.mode is existing-secret" .Values.tls.existingSecret.name -}}
{{- else -}}
{{- include "gpugate.name" . }}-{{ ternary "tls" "serving" (eq .Values.tls.mode "self-managed") -}}
{{- end -}}
{{- end -}}
