groups:
  - name: atomunc-service
    rules:
      - alert: AtomuncDown
        expr: absent(up{job="atomunc"} == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No atomunc server answers Prometheus.

      # Probes are left out: they would dilute the share, and answer 503 during every drain.
      - alert: AtomuncErrors
        expr: |
          sum(rate(atomunc_requests_total{route!~".*/(live|ready)|/metrics", status=~"5.."}[5m]))
            / sum(rate(atomunc_requests_total{route!~".*/(live|ready)|/metrics"}[5m]))
            > 0.01
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail. Read the server's log."

      - alert: AtomuncOverloaded
        expr: |
          sum(rate(atomunc_requests_total{status="429"}[5m]))
            / sum(rate(atomunc_requests_total{route!~".*/(live|ready)|/metrics"}[5m]))
            > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests are turned away. Add CPUs or replicas."

      - alert: AtomuncSlow
        expr: |
          histogram_quantile(0.99,
            sum by (le) (rate(atomunc_request_duration_seconds_bucket{route="/predict"}[5m]))
          ) > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The slowest 1% of single predictions take over half a second.

      - alert: AtomuncWorkersDying
        expr: increase(atomunc_worker_restarts_total[15m]) > 2
        labels:
          severity: warning
        annotations:
          summary: Workers on {{ $labels.instance }} keep being replaced. Check the memory limit.

  - name: atomunc-models
    rules:
      - alert: AtomuncStoreUnreachable
        expr: atomunc_store_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store, and serves the models it has."

      - alert: AtomuncPromotionRefused
        expr: atomunc_model_stale == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The promoted {{ $labels.model }} does not load. Run atomunc models verify.

      - alert: AtomuncReplicasDisagree
        expr: |
          count by (model) (count by (model, version) (atomunc_model_loaded{role="promoted"} == 1))
            > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Replicas serve different versions of {{ $labels.model }}.

  # Each needs 200 molecules in the hour, so that one chemist's odd structure alerts nobody.
  - name: atomunc-chemistry
    rules:
      - alert: AtomuncBeyondTraining
        expr: |
          histogram_quantile(0.5,
            sum by (model, target, le) (rate(atomunc_epistemic_ratio_bucket[1h]))
          ) > 2
          and on (model) sum by (model) (increase(atomunc_molecules_total[1h])) >= 200
        for: 30m
        labels:
          severity: info
        annotations:
          summary: >-
            The median epistemic variance of {{ $labels.target }} in {{ $labels.model }} is
            {{ $value | printf "%.1f" }} times its held-out level. Measure some of the new chemistry.

      - alert: AtomuncUnfamiliarStructures
        expr: |
          sum by (model, code) (
            rate(atomunc_warnings_total{code=~"high_uncertainty|unseen_element|outside_label_range"}[1h])
          ) / on (model) group_left sum by (model) (rate(atomunc_molecules_total[1h]))
            > 0.1
          and on (model) sum by (model) (increase(atomunc_molecules_total[1h])) >= 200
        for: 30m
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the molecules sent to {{ $labels.model }} get the
            warning {{ $labels.code }}.
