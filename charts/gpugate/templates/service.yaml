apiVersion: v1
kind: Service
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "gpugate.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.service.port }}, targetPort: webhook}
    - {name: metrics, port: {{ .Values.server.healthPort }}, targetPort: health}
