{{/*
CEL for the webhook entries. Each template takes the map from gpugate.matchNames.
An expression that fails to evaluate refuses the pod, GPU or not, so every field is read as optional.
*/}}

{{/* The containers of the pod or pod template `p`. A mutator sees pods before validation: `containers` may be null. */}}
{{- define "gpugate.cel.containers" -}}
[p.?spec.?containers.orValue(null), p.?spec.?initContainers.orValue(null)].exists(group, group != null &&
  group.exists(c, c.?resources.?limits.orValue({}).exists(r, r.contains('/') && (
    {{- . | nindent 4 }}))))
{{- end -}}

{{/*
Takes (list names objects test): whether `test` holds for an annotation `k` that has one of the names, on one of the
objects. A * in a name stands for any text.
*/}}
{{- define "gpugate.cel.anyAnnotation" -}}
{{- $exact := list }}{{ $patterns := list -}}
{{- range first . }}{{ if contains "*" . }}{{ $patterns = append $patterns . }}{{ else }}{{ $exact = append $exact . }}{{ end }}{{ end -}}
({{ toJson $exact }}.exists(k, {{ last . }})
{{- with $patterns }}
  || {{ toJson . }}.map(s, s.split('*')).exists(ends,
    {{ index $ 1 }}.exists(o, o.?metadata.?annotations.orValue({}).exists(k,
      k.startsWith(ends[0]) && k.endsWith(ends[1]) && {{ last $ }})))
{{- end }})
{{- end -}}

{{/* Whether the pod or pod template `p` asks for a GPU. */}}
{{- define "gpugate.cel.wantsGpu" -}}
{{- $counted := printf "r in %s\n  || %s.exists(s, r.startsWith(s))" (toJson .counts) (toJson .slicePrefixes) -}}
{{- $limit := printf "r in %s\n|| (%s) && string(c.resources.limits[r]) != '0'" (toJson .sizes) $counted -}}
{{ include "gpugate.cel.containers" $limit }}
{{- range $scheduler, $keys := .annotations }}
|| p.?spec.?schedulerName.orValue('') == {{ toJson $scheduler }} &&
  {{- include "gpugate.cel.anyAnnotation" (list $keys "[p]" "k in p.?metadata.?annotations.orValue({})") | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "gpugate.cel.gpuPod" -}}
[object].exists(p,
  {{- include "gpugate.cel.wantsGpu" . | nindent 2 }})
{{- end -}}

{{/* The old pod counts too, or removing the annotation that asks for a GPU would go unseen. */}}
{{- define "gpugate.cel.gpuPodBeforeOrAfter" -}}
[object, oldObject].exists(p,
  {{- include "gpugate.cel.wantsGpu" . | nindent 2 }})
{{- end -}}

{{/* Setting a deadline moves a pod into the Terminating scope. */}}
{{- define "gpugate.cel.frozenFieldChanged" -}}
has(object.spec.activeDeadlineSeconds) != has(oldObject.spec.activeDeadlineSeconds)
|| {{ include "gpugate.cel.anyAnnotation" (list .frozen "[object, oldObject]"
  "object.metadata.?annotations[?k] != oldObject.metadata.?annotations[?k]") }}
{{- end -}}

{{/* Whether a container of `p` asks the runtime for cards. */}}
{{- define "gpugate.cel.seesDevices" -}}
[p.?spec.?containers.orValue(null), p.?spec.?initContainers.orValue(null)].exists(group, group != null &&
  group.exists(c, c.?env.orValue([]).exists(e, e.?name.orValue('') == {{ toJson .visibleDevices }} &&
    (has(e.valueFrom) || !(e.?value.orValue('') in ['', 'none', 'void'])))))
{{- end -}}

{{- define "gpugate.cel.gpuTemplate" -}}
(request.kind.group == 'batch.volcano.sh' ? object.?spec.?tasks.orValue([]).map(t, t.?template.orValue({}))
  : request.kind.kind == 'CronJob' ? [object.spec.jobTemplate.spec.template]
  : [object.spec.template]).exists(p,
  {{- include "gpugate.cel.wantsGpu" . | nindent 2 }}
  {{- if .visibleDevices }}
  || {{ include "gpugate.cel.seesDevices" . | indent 2 | trim }}
  {{- end }})
{{- end -}}

{{/* A size or a share written as an annotation, or a limit that has half of a GPU resource's name right. */}}
{{- define "gpugate.cel.nearMiss" -}}
{{- $resources := concat .counts .sizes }}{{ $halves := list -}}
{{- range $resources }}{{ $halves = concat $halves (splitList "/" .) }}{{ end -}}
{{- $limit := printf "r.split('/').exists(h, h in %s) && string(c.resources.limits[r]) != '0'" (uniq $halves | toJson) -}}
{{ include "gpugate.cel.anyAnnotation" (list (concat $resources .shareKeys) "[object]" "k in object.metadata.?annotations.orValue({})") }}
|| [object].exists(p,
  {{- include "gpugate.cel.containers" $limit | nindent 2 }})
{{- end -}}
