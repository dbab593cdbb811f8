# gpugate's configuration file, verbatim. The webhook entries follow its mode, exempt namespaces and resource names.
config: {}

# HAMi's device-config.yaml, as text (--set-file hamiDeviceConfig=device-config.yaml) or as a map.
hamiDeviceConfig:

image:
  repository: gpugate
  # Empty: the chart's version.
  tag: ""
  # sha256:..., used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

tls:
  # self-managed, cert-manager or existing-secret.
  mode: self-managed
  selfManaged:
    caLifetime: 3650d
    certLifetime: 90d
  certManager:
    # Empty: the chart makes a CA and an Issuer of its own.
    issuerRef: {}
  existingSecret:
    # A kubernetes.io/tls Secret for <name>.<namespace>.svc.
    name: ""
    # The PEM of its CA. May be empty if webhook.annotations asks a controller to inject it.
    caBundle: ""
  client:
    # The PEM of the CA behind the API server's client certificate. When set, callers must present a certificate.
    caBundle: ""
    # Common names to accept. Empty: any certificate from that CA.
    names: []

webhook:
  # For GPU pods: Fail or Ignore. Empty: Fail, or Ignore when config.mode is warn or observe.
  failurePolicy: ""
  timeoutSeconds: 10
  # The entries below always have failurePolicy Ignore.
  # Judge Deployments, Jobs and the like when they are applied.
  workloads: true
  # Check the GPU keys of ResourceQuotas and GPUBudgets when they are written.
  quotas: true
  # Warn about pods that seem to want a GPU and get none.
  nearMisses: true
  # On both webhook configurations.
  annotations: {}

service:
  # The port that the API server dials.
  port: 443

server:
  # The control plane must reach it. The firewall of a private GKE cluster passes only 443 and 10250.
  port: 8443
  # Probes and metrics, in plain HTTP.
  healthPort: 8080
  logLevel: info
  shutdownDelaySeconds: 5
  extraArgs: []
  extraEnv: []

# A priority level of gpugate's own in the API server. Without one, a burst from a service account can deadlock.
flowControl:
  enabled: true
  shares: 10
  precedence: 700

# The definitions of GPUBudget and AppliedGPUBudget. Uninstalling keeps them. Without them, only quotas apply.
crds:
  install: true

# Where helm test sends its dry-run pods. It must not be exempt.
test:
  namespace: default

replicas: 2
resources:
  requests: {cpu: 50m, memory: 96Mi}
  limits: {memory: 512Mi}
# Made only when there is more than one replica.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
# Empty: spread over nodes and zones where possible.
topologySpreadConstraints: []
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
priorityClassName: ""
# For control planes that cannot reach pod addresses.
hostNetwork: false
serviceAccount:
  annotations: {}
# On every object.
commonLabels: {}
podLabels: {}
podAnnotations: {}
# No user is named: the image's is not root, and OpenShift assigns its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

networkPolicy:
  enabled: false
  # NetworkPolicy peers. An empty list leaves that port open to all.
  webhookFrom: []
  metricsFrom: []

# These two need the Prometheus operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# Replaces the name of every object. Empty: the release's name, with "-gpugate" added unless it holds that already.
fullnameOverride: ""
