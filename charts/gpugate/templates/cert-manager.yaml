{{- if eq .Values.tls.mode "cert-manager" -}}
{{- $name := include "gpugate.name" . -}}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "gpugate.secretName" . }}
  dnsNames: [{{ $host }}]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef:
    {{- .Values.tls.certManager.issuerRef | default (dict "kind" "Issuer" "name" $name) | toYaml | nindent 4 }}
{{- if not .Values.tls.certManager.issuerRef }}
---
# A self-signed serving certificate would change caBundle at each renewal, before the pods see their new files.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "gpugate.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
