# A Prometheus rule file. The chart wraps it in a PrometheusRule and puts the Service's name in the job label.
groups:
  - name: gpugate
    rules:
      - alert: GpugateDown
        expr: absent(gpugate_ready{job="gpugate"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gpugate replica is ready, so GPU pods are refused or go unchecked.
      # gpugate cannot count calls that never arrive. This one needs the API server's own metrics.
      - alert: GpugateUnreachable
        expr: >-
          sum by (name) (rate(apiserver_admission_webhook_rejection_count{name=~".+[.]gpugate[.]io",
          error_type="calling_webhook_error"}[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The API server cannot call {{ $labels.name }}. Check that its firewall passes the chart's server.port.
      - alert: GpugateCannotDecide
        expr: sum(rate(gpugate_reviews_total{job="gpugate", reason="Unavailable"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: gpugate keeps telling GPU pods to retry. Look for API server errors in its log.
      - alert: GpugateLedgerErrors
        expr: sum(rate(gpugate_ledger_errors_total{job="gpugate"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: gpugate keeps failing to read or write its ledgers.
      - alert: GpugateWatchStale
        expr: gpugate_watch_age_seconds{job="gpugate"} > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has heard nothing about {{ $labels.resource }} for over five minutes."
      - alert: GpugateSlow
        expr: >-
          histogram_quantile(0.99, sum by (le) (rate(gpugate_review_duration_seconds_bucket{job="gpugate"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One review in a hundred takes over a second.
      - alert: GpugateShedsLoad
        expr: sum by (cause) (rate(gpugate_requests_rejected_total{job="gpugate"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "gpugate keeps rejecting requests before it reads them: {{ $labels.cause }}."
      - alert: GpugateCertificateExpiring
        expr: (gpugate_certificate_expiry_timestamp_seconds{job="gpugate"} > 0) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The certificate that {{ $labels.instance }} serves expires within a week.
      - alert: GpugateQuotaOvershot
        expr: >-
          max by (namespace, quota, key) (gpugate_quota_used{job="gpugate"})
          > max by (namespace, quota, key) (gpugate_quota_limit{job="gpugate"})
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.namespace }} uses more {{ $labels.key }} than its quota {{ $labels.quota }} allows."
      - alert: GpugateBudgetOvershot
        expr: >-
          max by (budget, key) (gpugate_budget_used{job="gpugate"})
          > max by (budget, key) (gpugate_budget_limit{job="gpugate"})
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "The namespaces of budget {{ $labels.budget }} use more {{ $labels.key }} than it allows."
      - alert: GpugateBudgetInvalid
        expr: max by (budget) (gpugate_budget_valid{job="gpugate"}) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Budget {{ $labels.budget }} has a key that limits nothing. Its condition Valid says which."
