{{- /* Not in crds/, which helm upgrade would neither create nor update. */ -}}
{{- if dig "install" true (.Values.crds | default dict) -}}
{{ include "gpugate.crd.head" (list . "gpubudgets") }}
spec:
  group: gpugate.io
  scope: Cluster
  names: {kind: GPUBudget, plural: gpubudgets, singular: gpubudget, categories: [gpugate]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Namespaces, type: integer, jsonPath: .status.namespaceCount}
        - {name: Used, type: string, jsonPath: .status.summary}
        - {name: Valid, type: string, jsonPath: '.status.conditions[?(@.type=="Valid")].status'}
        - {name: Exceeded, type: string, jsonPath: '.status.conditions[?(@.type=="Exceeded")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Limits on the GPUs that a set of namespaces may use together.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [namespaceSelector, hard]
              properties:
                namespaceSelector:
                  description: The namespaces whose pods count, by their labels.
                  type: object
                  properties:
                    matchLabels: {type: object, maxProperties: 64, additionalProperties: {type: string, maxLength: 63}}
                    matchExpressions:
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string, minLength: 1, maxLength: 317}
                          {{- include "gpugate.schema.operatorAndValues" . | nindent 26 }}
                        x-kubernetes-validations:
                          {{- include "gpugate.schema.valuesRule" . | nindent 26 }}
                  # A misspelt field is pruned, and what is left would select every namespace.
                  x-kubernetes-validations:
                    - rule: >-
                        (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                        (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                      message: >-
                        needs matchLabels or matchExpressions; for every namespace, require that the label
                        kubernetes.io/metadata.name Exists
                {{- include "gpugate.schema.limits" . | nindent 16 }}
            status:
              description: For display. The webhook decides nothing from it.
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                used: {{ include "gpugate.schema.used" "What the live pods of all its namespaces hold." }}
                summary: {description: Use against limit for each key., type: string}
                namespaceCount: {type: integer}
                namespaces:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      used: {{ include "gpugate.schema.used" "What this namespace holds." }}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
---
{{ include "gpugate.crd.head" (list . "appliedgpubudgets") }}
spec:
  group: gpugate.io
  scope: Namespaced
  names: {kind: AppliedGPUBudget, plural: appliedgpubudgets, singular: appliedgpubudget, categories: [gpugate]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Team, type: string, jsonPath: .status.summary}
        - {name: This namespace, type: string, jsonPath: .status.summaryHere}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A copy of a GPUBudget that covers this namespace. gpugate writes it, and editing it changes no limit.
          type: object
          properties:
            spec:
              type: object
              properties:
                {{- include "gpugate.schema.limits" . | nindent 16 }}
            status:
              type: object
              properties:
                used: {{ include "gpugate.schema.used" "What the live pods of all the budget's namespaces hold." }}
                summary: {description: Use against limit for each key., type: string}
                usedHere: {{ include "gpugate.schema.used" "What this namespace holds." }}
                summaryHere: {description: This namespace's use against limit for each key., type: string}
{{- end }}
