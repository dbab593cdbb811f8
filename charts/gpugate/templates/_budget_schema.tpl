{{/* The parts of a schema that GPUBudget and AppliedGPUBudget share. The size limits keep CEL within its cost budget. */}}
{{- define "gpugate.schema.limits" -}}
hard:
  description: >-
    The limits, by key: gpugate.io/memory, gpugate.io/cores and gpugate.io/devices, each also with .MODEL after it,
    and limits.RESOURCE for a scheduler's own resource.
  type: object
  minProperties: 1
  maxProperties: 64
  additionalProperties:
    x-kubernetes-int-or-string: true
    maxLength: 32
    x-kubernetes-validations:
      # isQuantity takes a unit with no number for 0.
      - rule: "type(self) == int || (isQuantity(self) && self.matches('^[+-]?[.]?[0-9]'))"
        message: must be a quantity, such as 2 or 80Gi
      - rule: "type(self) == int ? self >= 0 : !self.startsWith('-')"
        message: must be 0 or more
scopes:
  description: As in a ResourceQuota.
  type: array
  maxItems: 16
  items: &scope
    type: string
    enum: [Terminating, NotTerminating, BestEffort, NotBestEffort, PriorityClass, CrossNamespacePodAffinity]
scopeSelector:
  description: As in a ResourceQuota.
  type: object
  required: [matchExpressions]
  properties:
    matchExpressions:
      type: array
      maxItems: 16
      items:
        type: object
        required: [scopeName, operator]
        properties:
          scopeName: *scope
          {{- include "gpugate.schema.operatorAndValues" . | nindent 10 }}
        x-kubernetes-validations:
          {{- include "gpugate.schema.valuesRule" . | nindent 10 }}
          - rule: self.scopeName == 'PriorityClass' || self.operator == 'Exists'
            message: only PriorityClass takes another operator than Exists
{{- end -}}

{{- define "gpugate.schema.operatorAndValues" -}}
operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
values: {type: array, maxItems: 1000, items: {type: string, maxLength: 253}}
{{- end -}}

{{- define "gpugate.schema.valuesRule" -}}
- rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
  message: In and NotIn need values, and Exists and DoesNotExist take none
{{- end -}}

{{/* Takes a description. */}}
{{- define "gpugate.schema.used" -}}
{description: {{ toJson . }}, type: object, additionalProperties: {type: string}}
{{- end -}}

{{/* Takes (list root plural). Deleting a definition would delete every object of its kind. */}}
{{- define "gpugate.crd.head" -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ last . }}.gpugate.io
  labels:
    {{- include "gpugate.labels" (first .) | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
{{- end -}}
