{{/*
The names that the match conditions use, as JSON. The binary writes files/match-names.yaml, which has the built-in names
and says which settings hold them. This file only lays `hamiDeviceConfig` and `config` over that.

  counts, slicePrefixes   limits that ask for a GPU unless they are 0
  sizes                   limits that ask for a GPU whatever their value
  annotations             scheduler name -> the annotations that ask it for a GPU
  shareKeys               those annotations, and the ones that go with them
  frozen                  annotations that may not change on a live pod
  exemptNamespaces        where no entry matches
  overwriteEnv            whether pods with no GPU are patched too
  visibleDevices          the variable that policy looks for; empty if it is not to
*/}}
{{- define "gpugate.matchNames" -}}
{{- $data := .Files.Get "files/match-names.yaml" | fromYaml -}}
{{- $config := .Values.config | default dict -}}
{{- $profiles := concat $data.profiles (include "gpugate.hamiProfiles" (list . $data) | fromJsonArray) -}}
{{- $profiles = include "gpugate.configured" (list $config $data $profiles) | fromJsonArray -}}
{{- $leader := dict }}{{ range $profiles }}{{ if eq .name $data.leadingProfile }}{{ $leader = . }}{{ end }}{{ end -}}

{{- $all := dict }}{{ $annotations := dict }}{{ $shareKeys := list }}{{ $off := list "false" "no" "off" -}}
{{- range $profile := $profiles -}}
  {{- $own := dict -}}
  {{- range $path, $role := $data.roles -}}
    {{- $values := get $profile $path | default (and (eq $role "scheduler") (get $leader $path)) | default list -}}
    {{- $_ := set $own $role (concat (get $own $role | default list) (compact $values)) -}}
  {{- end -}}
  {{- if not (has (join "" $own.enabled | lower) $off) -}}
    {{- range $role, $values := $own }}{{ $_ := set $all $role (concat (get $all $role | default list) $values) }}{{ end -}}
    {{- with $own.share -}}
      {{- $scheduler := join "" $own.scheduler -}}
      {{- $_ := set $annotations $scheduler (concat (get $annotations $scheduler | default list) . | uniq | sortAlpha) -}}
      {{- $shareKeys = concat $shareKeys . $own.frozen -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $names := dict "annotations" $annotations "shareKeys" (uniq $shareKeys | sortAlpha) "overwriteEnv" false -}}
{{- range $all.patchesEveryPod }}{{ if not (has (lower .) $off) }}{{ $_ := set $names "overwriteEnv" true }}{{ end }}{{ end -}}
{{- range $key, $roles := dict "counts" (list "count") "sizes" (list "size") "slicePrefixes" (list "slicePrefix")
      "frozen" (list "share" "frozen") -}}
  {{- $values := list }}{{ range $roles }}{{ $values = concat $values (get $all . | default list) }}{{ end -}}
  {{- $_ := set $names $key (uniq $values | sortAlpha) -}}
{{- end -}}
{{- $policy := include "gpugate.valuesAt" (list $config "policy.denyVisibleDevices") | fromJsonArray | join "" -}}
{{- $_ := set $names "visibleDevices" (ternary "" (join "" (get $leader $data.visibleDevicesAt)) (eq $policy "false")) -}}
{{- $exempt := include "gpugate.valuesAt" (list $config "exemptNamespaces") | fromJsonArray | default $data.exemptNamespaces -}}
{{- $exempt = concat $exempt ($all.exempt | default list) (list .Release.Namespace) -}}
{{- set $names "exemptNamespaces" (compact $exempt | uniq) | toJson -}}
{{- end -}}

{{/*
Takes (list config data profiles), and gives the profiles as `config` changes and adds to them. As in the binary, a setting
that is given replaces the built-in one, and a blank one is not given.
*/}}
{{- define "gpugate.configured" -}}
{{- $config := index . 0 }}{{ $data := index . 1 }}{{ $profiles := index . 2 -}}
{{- $changes := list -}}
{{- range $name := $data.topLevelProfiles }}{{ $changes = append $changes (list $name (get $config $name)) }}{{ end -}}
{{- range $name, $change := $config.profiles }}{{ $changes = append $changes (list $name $change) }}{{ end -}}
{{- range $changes -}}
  {{- $name := first . }}{{ $change := last . -}}
  {{- $named := list }}{{ range $profiles }}{{ if eq .name $name }}{{ $named = append $named . }}{{ end }}{{ end -}}
  {{- if not $named }}{{ $named = list (dict "name" $name) }}{{ $profiles = concat $profiles $named }}{{ end -}}
  {{- range $path, $_ := $data.roles -}}
    {{- with $values := include "gpugate.valuesAt" (list $change $path) | fromJsonArray -}}
      {{- range $named }}{{ $_ := set . $path (toStrings $values) }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $profiles -}}
{{- end -}}

{{/*
Takes (list root data), and gives a profile for each part of HAMi's file that the binary reads. They stand beside the
built-in ones: one name too many costs a call, and one too few would escape the quota.
*/}}
{{- define "gpugate.hamiProfiles" -}}
{{- $file := include "gpugate.hamiDeviceConfig" (first .) | fromYaml -}}
{{- with $file.Error }}{{ fail (printf "hamiDeviceConfig is not a YAML map: %s" .) }}{{ end -}}
{{- $profiles := list -}}
{{- range $template := (last .).hamiTemplates -}}
  {{- $sections := list -}}
  {{- range $template.sections -}}
    {{- $sections = $sections | default (include "gpugate.valuesAt" (list $file .) | fromJsonArray) -}}
  {{- end -}}
  {{- range $section := compact $sections -}}
    {{- $values := deepCopy $template.values -}}
    {{- range $key, $value := $section }}{{ if and $value (ne (toString $value) "0") }}{{ $_ := set $values $key $value }}{{ end }}{{ end -}}
    {{- $text := toJson $template.profile -}}
    {{- /* Values refer to each other. */ -}}
    {{- range until 3 -}}
      {{- range $key, $value := $values -}}
        {{- $text = replace (printf "${%s}" $key) (toString $value | toJson | trimPrefix "\"" | trimSuffix "\"") $text -}}
      {{- end -}}
    {{- end -}}
    {{- $profiles = append $profiles (fromJson $text) -}}
  {{- end -}}
{{- end -}}
{{- toJson $profiles -}}
{{- end -}}

{{/* Takes (list value "a.path"), and gives all that is there, looking through lists. An empty list gives [""]. */}}
{{- define "gpugate.valuesAt" -}}
{{- $found := list (first .) -}}
{{- range $key := splitList "." (last .) -}}
  {{- $inner := list -}}
  {{- range $found -}}
    {{- if and (kindIs "map" .) (not (kindIs "invalid" (index . $key))) -}}
      {{- $value := index . $key -}}
      {{- range ternary ($value | default (list "")) (list $value) (kindIs "slice" $value) -}}
        {{- $inner = append $inner (ternary "" . (kindIs "invalid" .)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $found = $inner -}}
{{- end -}}
{{- toJson $found -}}
{{- end -}}

{{- define "gpugate.hamiDeviceConfig" -}}
{{- with .Values.hamiDeviceConfig }}{{ ternary . (toYaml .) (kindIs "string" .) }}{{ end -}}
{{- end -}}
