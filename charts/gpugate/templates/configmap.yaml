apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml (.Values.config | default dict) | nindent 4 }}
  {{- with include "gpugate.hamiDeviceConfig" . }}
  device-config.yaml: {{ toJson . }}
  {{- end }}
  {{- with .Values.tls.client.caBundle }}
  client-ca.crt: {{ toJson . }}
  {{- end }}
