{{/* What values.schema.json cannot see in `config`: names that must refer to something. */}}
{{- define "gpugate.checkConfig" -}}
{{- $data := .Files.Get "files/match-names.yaml" | fromYaml -}}
{{- $config := .Values.config | default dict -}}
{{- $known := list -}}
{{- range concat $data.profiles (include "gpugate.hamiProfiles" (list . $data) | fromJsonArray) -}}
  {{- $known = append $known .name -}}
{{- end -}}
{{- $bodies := list -}}
{{- range $name := $data.topLevelProfiles }}{{ with get $config $name }}{{ $bodies = append $bodies (list $name .) }}{{ end }}{{ end -}}
{{- range $name, $body := $config.profiles }}{{ with $body }}{{ $bodies = append $bodies (list $name .) }}{{ end }}{{ end -}}

{{- range $bodies -}}
  {{- $name := first . }}{{ $body := last . -}}
  {{- if not (or (has $name $known) ($body.resources).count $body.shares (and $body.resources $body.leftAlone)) -}}
    {{- fail (printf "config: there is no profile %s, and a new one needs resources.count" $name) -}}
  {{- end -}}
  {{- $known = append $known $name -}}
  {{- if and (has $name $data.topLevelProfiles) (not $body.coresPerDevice) (gt (int $body.defaultCores) 100) -}}
    {{- fail (printf "config: the defaultCores of %s must be at most 100" $name) -}}
  {{- end -}}
  {{- $policies := concat (get $data.cardPolicies $name | default list) (keys (($body.placement).cardOrders | default dict)) -}}
  {{- with $policy := ($body.placement).cardPolicy -}}
    {{- if and $policies (not (has $policy $policies)) -}}
      {{- fail (printf "config: the cardPolicy of %s must be one of %s" $name (join ", " $policies)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $references := include "gpugate.valuesAt" (list $config "pools.dialect") | fromJsonArray -}}
{{- range $body := $bodies }}{{ range list "quotaOf" "cardsFrom" -}}
  {{- $references = concat $references (include "gpugate.valuesAt" (list (last $body) .) | fromJsonArray) -}}
{{- end }}{{ end -}}
{{- range compact $references -}}
  {{- if not (has . $known) }}{{ fail (printf "config: there is no profile %v" .) }}{{ end -}}
{{- end -}}
{{- end -}}
