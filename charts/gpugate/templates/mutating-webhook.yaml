{{- $names := include "gpugate.matchNames" . | fromJson -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "gpugate.webhook.metadata" . | nindent 2 }}
webhooks:
  - name: pods.gpugate.io
    {{- include "gpugate.webhook.entry" (list . "/mutate" (include "gpugate.failurePolicy" .) $names) | nindent 4 }}
    reinvocationPolicy: IfNeeded
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    matchConditions:
      - name: gpu-pod
        expression: |-
          {{- include "gpugate.cel.gpuPod" $names | nindent 10 }}
  {{- if $names.overwriteEnv }}

  # Hides the node's GPUs from pods that asked for none. An outage must not block those pods.
  - name: overwrite-env.gpugate.io
    {{- include "gpugate.webhook.entry" (list . "/mutate" "Ignore" $names) | nindent 4 }}
    reinvocationPolicy: IfNeeded
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    matchConditions:
      - name: not-a-gpu-pod
        expression: |-
          !{{ include "gpugate.cel.gpuPod" $names | indent 10 | trim }}
  {{- end }}
