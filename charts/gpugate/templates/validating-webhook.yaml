{{- $names := include "gpugate.matchNames" . | fromJson -}}
{{- $enforcing := include "gpugate.webhook.entry" (list . "/validate" (include "gpugate.failurePolicy" .) $names) -}}
{{- $advisory := include "gpugate.webhook.entry" (list . "/validate" "Ignore" $names) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "gpugate.webhook.metadata" . | nindent 2 }}
webhooks:
  - name: pods.gpugate.io
    {{- $enforcing | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    matchConditions:
      - name: gpu-pod
        expression: |-
          {{- include "gpugate.cel.gpuPod" $names | nindent 10 }}

  # No other update may reach gpugate, or its outage would block finalizers and drains.
  - name: pod-updates.gpugate.io
    {{- $enforcing | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
    matchConditions:
      - name: frozen-field-changed
        expression: |-
          {{- include "gpugate.cel.frozenFieldChanged" $names | nindent 10 }}
      - name: gpu-pod
        expression: |-
          {{- include "gpugate.cel.gpuPodBeforeOrAfter" $names | nindent 10 }}
  {{- if .Values.webhook.workloads }}

  - name: workloads.gpugate.io
    {{- $advisory | nindent 4 }}
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets, replicasets]
        operations: [CREATE, UPDATE]
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
      - {apiGroups: [batch.volcano.sh], apiVersions: [v1alpha1], resources: [jobs], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: no-controller
        expression: "!object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false))"
      - name: spec-changed
        expression: request.operation == 'CREATE' || object.spec != oldObject.spec
      - name: gpu-template
        expression: |-
          {{- include "gpugate.cel.gpuTemplate" $names | nindent 10 }}
  {{- end }}
  {{- if .Values.webhook.quotas }}

  # Any vendor's key matches, since the misspelt ones are the point.
  - name: quotas.gpugate.io
    {{- $advisory | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [resourcequotas], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: vendor-key
        expression: |-
          object.spec.?hard.orValue({}).exists(k,
            k.contains('/') && !k.startsWith('count/') && !k.contains('.k8s.io/'))

  - name: budgets.gpugate.io
    {{- $advisory | nindent 4 }}
    rules:
      - {apiGroups: [gpugate.io], apiVersions: [v1alpha1], resources: [gpubudgets], operations: [CREATE, UPDATE]}
  {{- end }}
  {{- if .Values.webhook.nearMisses }}

  - name: near-misses.gpugate.io
    {{- $advisory | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    matchConditions:
      - name: looks-like-a-request
        expression: |-
          {{- include "gpugate.cel.nearMiss" $names | nindent 10 }}
      - name: not-a-gpu-pod
        expression: |-
          !{{ include "gpugate.cel.gpuPod" $names | indent 10 | trim }}
  {{- end }}
  {{- if $names.visibleDevices }}

  # Such a pod has no GPU limit, so an outage must not block it.
  - name: visible-devices.gpugate.io
    {{- $advisory | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    matchConditions:
      - name: sees-devices
        expression: |-
          [object].exists(p,
            {{- include "gpugate.cel.seesDevices" $names | nindent 12 }})
      - name: not-a-gpu-pod
        expression: |-
          !{{ include "gpugate.cel.gpuPod" $names | indent 10 | trim }}
  {{- end }}
