{{- $name := include "gpugate.name" . -}}
{{- include "gpugate.checkConfig" . -}}
{{- $selfManaged := eq .Values.tls.mode "self-managed" -}}
{{- if and .Values.tls.client.names (not .Values.tls.client.caBundle) -}}
  {{- fail "tls.client.names needs tls.client.caBundle" -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "gpugate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.hostNetwork }}
    # A new pod may need the host ports of an old one.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "gpugate.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "gpugate.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        # The configuration is read once, so a change must replace the pods.
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      # The delay, then the longest that the API server waits for an answer.
      terminationGracePeriodSeconds: {{ add .Values.server.shutdownDelaySeconds 30 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- range $field, $value := dict "securityContext" .Values.podSecurityContext
            "imagePullSecrets" .Values.image.pullSecrets "priorityClassName" .Values.priorityClassName
            "nodeSelector" .Values.nodeSelector "tolerations" .Values.tolerations "affinity" .Values.affinity }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "gpugate.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: gpugate
          image: {{ include "gpugate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --namespace={{ .Release.Namespace }}
            - --config=/etc/gpugate/config/config.yaml
            {{- if .Values.hamiDeviceConfig }}
            - --hami-device-config=/etc/gpugate/config/device-config.yaml
            {{- end }}
            - --listen=:{{ .Values.server.port }}
            - --health-listen=:{{ .Values.server.healthPort }}
            - --log-level={{ .Values.server.logLevel }}
            - --shutdown-delay={{ .Values.server.shutdownDelaySeconds }}s
            {{- if $selfManaged }}
            - --service-name={{ $name }}
            - --webhook-name={{ $name }}
            - --cert-secret={{ include "gpugate.secretName" . }}
            - --ca-lifetime={{ .Values.tls.selfManaged.caLifetime }}
            - --cert-lifetime={{ .Values.tls.selfManaged.certLifetime }}
            {{- else }}
            - --tls-cert-file=/etc/gpugate/tls/tls.crt
            - --tls-private-key-file=/etc/gpugate/tls/tls.key
            {{- end }}
            {{- if .Values.tls.client.caBundle }}
            - --client-ca-file=/etc/gpugate/config/client-ca.crt
            {{- end }}
            {{- range .Values.tls.client.names }}
            - {{ printf "--client-name=%s" . | quote }}
            {{- end }}
            {{- range .Values.server.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.server.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: webhook, containerPort: {{ .Values.server.port }}}
            - {name: health, containerPort: {{ .Values.server.healthPort }}}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 3
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/gpugate/config, readOnly: true}
            {{- if not $selfManaged }}
            - {name: tls, mountPath: /etc/gpugate/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        {{- if not $selfManaged }}
        - name: tls
          secret: {secretName: {{ include "gpugate.secretName" . | quote }}}
        {{- end }}
