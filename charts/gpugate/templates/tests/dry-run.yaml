{{- /* helm test. A dry run needs the right to create pods, so these objects exist only while the test runs. */ -}}
{{- $name := printf "%s-test" (include "gpugate.name" .) -}}
{{- $probed := (.Values.test).namespace | default "default" -}}
{{- $labels := merge (dict "app.kubernetes.io/name" "gpugate-test") (include "gpugate.labels" . | fromYaml) -}}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" -}}
{{- $early := dict "name" $name "labels" $labels "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook) -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{ merge (dict "namespace" .Release.Namespace) $early | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ merge (dict "namespace" $probed) $early | toJson }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ merge (dict "namespace" $probed) $early | toJson }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
  # It stays, for its log.
  annotations: {helm.sh/hook: test, helm.sh/hook-delete-policy: before-hook-creation}
spec:
  restartPolicy: Never
  serviceAccountName: {{ $name }}
  {{- range $field, $value := dict "securityContext" .Values.podSecurityContext "imagePullSecrets" .Values.image.pullSecrets
        "nodeSelector" .Values.nodeSelector "tolerations" .Values.tolerations }}
  {{- if $value }}
  {{ $field }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
  containers:
    - name: doctor
      image: {{ include "gpugate.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args: [doctor, {{ printf "--probe=%s" $probed | quote }}, --config=/etc/gpugate/config/config.yaml
        {{- if .Values.hamiDeviceConfig }}, --hami-device-config=/etc/gpugate/config/device-config.yaml{{ end }}]
      env: {{ toJson (.Values.server.extraEnv | default list) }}
      resources: {{ toJson .Values.resources }}
      securityContext: {{ toJson .Values.securityContext }}
      volumeMounts:
        - {name: config, mountPath: /etc/gpugate/config, readOnly: true}
  volumes:
    - name: config
      configMap: {name: {{ include "gpugate.name" . }}}
