{{/*
The names that make a pod a GPU pod, as JSON. They come from files/profiles.json (the output of
`gpugate profiles -o json`), from the profiles in `config`, and from `hamiDeviceConfig`.

  counts, slicePrefixes   limits that ask for a GPU unless they are 0
  sizes                   limits that ask for a GPU whatever their value
  annotations             scheduler name -> the annotations that ask it for a GPU
  shareKeys               those annotations, and the ones that go with them
  frozen                  annotations that may not change on a live pod
  overwriteEnv            whether pods with no GPU are patched too
*/}}
{{- define "gpugate.gpuNames" -}}
{{- $profiles := include "gpugate.profiles" . | fromJson -}}
{{- $counts := list }}{{ $sizes := list }}{{ $prefixes := list }}{{ $frozen := list }}{{ $disabled := list -}}
{{- $annotations := dict }}{{ $shareKeys := list }}{{ $overwriteEnv := false -}}
{{- range $profile := $profiles -}}
  {{- if $profile.enabled -}}
    {{- $counts = append $counts (get $profile.resources "count") -}}
    {{- $sizes = concat $sizes (omit $profile.resources "count" | values) -}}
    {{- $prefixes = append $prefixes $profile.slicePrefix -}}
    {{- $frozen = concat $frozen $profile.frozenAnnotations -}}
    {{- $overwriteEnv = or $overwriteEnv $profile.overwriteEnv -}}
    {{- with $profile.requestAnnotations -}}
      {{- $shareKeys = concat $shareKeys $profile.frozenAnnotations -}}
      {{- $known := get $annotations $profile.schedulerName | default list -}}
      {{- $_ := set $annotations $profile.schedulerName (concat $known . | uniq | sortAlpha) -}}
    {{- end -}}
  {{- else -}}
    {{- $disabled = concat $disabled (values $profile.resources) -}}
  {{- end -}}
{{- end -}}

{{- /* HAMi's file only adds names: one name too many costs a call, one too few would escape the quota. */ -}}
{{- range $section := include "gpugate.hamiSections" . | fromJsonArray -}}
  {{- range $key, $name := omit $section "resourcePriorityName" -}}
    {{- if and (regexMatch "^resource.*Name" $key) (not (has $name (concat $counts $disabled))) -}}
      {{- if regexMatch "^resource(V?Count)?Name$" $key -}}
        {{- $counts = append $counts $name -}}
      {{- else -}}
        {{- $sizes = append $sizes $name -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $overwriteEnv = or $overwriteEnv $section.overwriteEnv -}}
{{- end -}}

{{- $names := dict "annotations" $annotations "overwriteEnv" $overwriteEnv -}}
{{- range $key, $list := dict "counts" $counts "sizes" $sizes "slicePrefixes" $prefixes "shareKeys" $shareKeys
      "frozen" $frozen -}}
  {{- $_ := set $names $key (compact $list | uniq | sortAlpha) -}}
{{- end -}}
{{- toJson $names -}}
{{- end -}}

{{/* The built-in profiles with the changes and additions of `config`, by name, in the form of files/profiles.json. */}}
{{- define "gpugate.profiles" -}}
{{- $profiles := dict -}}
{{- range (.Files.Get "files/profiles.json" | fromJson).profiles }}{{ $_ := set $profiles .name . }}{{ end -}}
{{- $_ := set $profiles.kai "helperNamespaces" (list "kai-resource-reservation" "kai-scale-adjust") -}}

{{- /* A chip that only HAMi's file knows is named like its vendor's built-in ones, with its own word. */ -}}
{{- range $chip := include "gpugate.hamiSections" . | fromJsonArray -}}
  {{- $sibling := get (dict "vnpus" "Ascend910A" "iluvatars" "MR-V100") $chip.vendor -}}
  {{- if and $sibling $chip.commonWord -}}
    {{- $copy := get $profiles $sibling | toJson | replace $sibling $chip.commonWord | fromJson -}}
    {{- $_ := set $profiles $chip.commonWord $copy -}}
  {{- end -}}
{{- end -}}

{{- $config := .Values.config | default dict -}}
{{- range $changes := list (pick $config "hami" "volcano" "kai") ($config.profiles | default dict) -}}
  {{- range $name, $change := $changes -}}
    {{- if or $change.values $change.variants -}}
      {{- fail (printf "config: profile %s: the chart cannot expand values or variants; write its names out" $name) -}}
    {{- end -}}
    {{- $profile := get $profiles $name | default (dict "enabled" true "schedulerName" $profiles.hami.schedulerName
          "resources" dict "slicePrefix" "" "requestAnnotations" list "frozenAnnotations" list) -}}
    {{- range $key, $value := pick $change "enabled" "schedulerName" "overwriteEnv" "helperNamespaces" -}}
      {{- $_ := set $profile $key $value -}}
    {{- end -}}
    {{- range $role, $resource := $change.resources -}}
      {{- $_ := set (ternary $profile $profile.resources (eq $role "slicePrefix")) $role $resource -}}
    {{- end -}}

    {{- $shares := $change.shares | default dict -}}
    {{- $asking := pick $shares "fraction" "memory" | values | compact -}}
    {{- $frozen := append (omit $shares "excludes" | values) $change.percentageAnnotation -}}
    {{- range $keys := omit ($change.selectors | default dict) "literal" -}}
      {{- $frozen = concat $frozen (ternary $keys (list $keys) (kindIs "slice" $keys)) -}}
    {{- end -}}
    {{- range $rule := $change.rules -}}
      {{- range $rule.when }}{{ $frozen = append $frozen .annotation }}{{ end -}}
    {{- end -}}
    {{- $_ := set $profile "requestAnnotations" (concat $profile.requestAnnotations $asking) -}}
    {{- $_ := set $profile "frozenAnnotations" (concat $profile.frozenAnnotations $frozen) -}}
    {{- $_ := set $profiles $name $profile -}}
  {{- end -}}
{{- end -}}
{{- toJson $profiles -}}
{{- end -}}

{{- define "gpugate.hamiDeviceConfig" -}}
{{- with .Values.hamiDeviceConfig }}{{ ternary . (toYaml .) (kindIs "string" .) }}{{ end -}}
{{- end -}}

{{/* Every map in HAMi's file that can hold names: a vendor's section, or one chip in a vendor's list. */}}
{{- define "gpugate.hamiSections" -}}
{{- $file := include "gpugate.hamiDeviceConfig" . | fromYaml -}}
{{- with $file.Error }}{{ fail (printf "hamiDeviceConfig is not a YAML map: %s" .) }}{{ end -}}
{{- $sections := list -}}
{{- range $vendor, $section := $file -}}
  {{- $maps := list -}}
  {{- if kindIs "slice" $section -}}
    {{- $maps = $section -}}
  {{- else if kindIs "map" $section -}}
    {{- $maps = append ($section.configs | default list) $section -}}
  {{- end -}}
  {{- range $maps }}{{ $sections = append $sections (set . "vendor" $vendor) }}{{ end -}}
{{- end -}}
{{- toJson $sections -}}
{{- end -}}
