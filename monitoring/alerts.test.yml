# For `promtool test rules`. Each alert has a case where it fires and one where it must not.
rule_files:
  - alerts.yml
evaluation_interval: 1m

tests:
  - name: down only once the last replica is gone
    interval: 1m
    input_series:
      - { series: 'up{job="atomunc", instance="a"}', values: 1 0x20 }
      - { series: 'up{job="atomunc", instance="b"}', values: 1x10 0x10 }
    alert_rule_test:
      - { eval_time: 9m, alertname: AtomuncDown }
      - eval_time: 15m
        alertname: AtomuncDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No atomunc server answers Prometheus. }

  - name: probes and callers' mistakes neither raise nor hide failures
    interval: 1m
    input_series:
      - { series: 'atomunc_requests_total{route="/health/live", status="200"}', values: 0+9000x60 }
      - { series: 'atomunc_requests_total{route="/health/ready", status="503"}', values: 0+900x60 }
      - { series: 'atomunc_requests_total{route="/predict", status="200"}', values: 0+50x60 }
      - { series: 'atomunc_requests_total{route="/predict", status="422"}', values: 0+20x60 }
      - { series: 'atomunc_requests_total{route="/predict", status="504"}', values: 0x20 10+10x39 }
      - { series: 'atomunc_requests_total{route="/predict", status="429"}', values: 0x20 20+20x39 }
    alert_rule_test:
      - { eval_time: 20m, alertname: AtomuncErrors }
      - { eval_time: 20m, alertname: AtomuncOverloaded }
      - eval_time: 40m
        alertname: AtomuncErrors
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "10% of requests fail. Read the server's log." }
      - eval_time: 40m
        alertname: AtomuncOverloaded
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: 20% of requests are turned away. Add CPUs or replicas. }

  - name: slow single predictions count, and slow batches do not
    interval: 1m
    input_series:
      - series: 'atomunc_request_duration_seconds_bucket{route="/predict", le="0.1"}'
        values: 0+100x20 2090+90x20
      - series: 'atomunc_request_duration_seconds_bucket{route="/predict", le="1.0"}'
        values: 0+100x41
      - series: 'atomunc_request_duration_seconds_bucket{route="/predict", le="+Inf"}'
        values: 0+100x41
      - series: 'atomunc_request_duration_seconds_bucket{route="/predict/batch", le="1.0"}'
        values: 0x41
      - series: 'atomunc_request_duration_seconds_bucket{route="/predict/batch", le="+Inf"}'
        values: 0+100x41
    alert_rule_test:
      - { eval_time: 20m, alertname: AtomuncSlow }
      - eval_time: 40m
        alertname: AtomuncSlow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The slowest 1% of single predictions take over half a second.

  - name: one replaced worker is no alert, and a stream of them is
    interval: 1m
    input_series:
      - { series: 'atomunc_worker_restarts_total{instance="a"}', values: 0x5 1x14 2+1x10 }
    alert_rule_test:
      - { eval_time: 15m, alertname: AtomuncWorkersDying }
      - eval_time: 28m
        alertname: AtomuncWorkersDying
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: Workers on a keep being replaced. Check the memory limit. }

  - name: store trouble alerts only when it lasts
    interval: 1m
    input_series:
      - { series: 'atomunc_store_up{instance="a"}', values: 1 0 0 1x6 0x10 }
      - { series: 'atomunc_model_stale{instance="a", model="logd"}', values: 0 0 1 0x6 1x10 }
    alert_rule_test:
      - { eval_time: 2m, alertname: AtomuncStoreUnreachable }
      - { eval_time: 2m, alertname: AtomuncPromotionRefused }
      - eval_time: 18m
        alertname: AtomuncStoreUnreachable
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a cannot reach the store, and serves the models it has." }
      - eval_time: 18m
        alertname: AtomuncPromotionRefused
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, model: logd }
            exp_annotations: { summary: The promoted logd does not load. Run atomunc models verify. }

  - name: a pinned version is no disagreement, and a replica left behind is
    interval: 1m
    input_series:
      - series: 'atomunc_model_loaded{instance="a", model="logd", version="2", role="promoted"}'
        values: 1x30
      - series: 'atomunc_model_loaded{instance="a", model="logd", version="1", role="pinned"}'
        values: 1x30
      - series: 'atomunc_model_loaded{instance="b", model="logd", version="2", role="promoted"}'
        values: 1x10 stale
      - series: 'atomunc_model_loaded{instance="b", model="logd", version="3", role="promoted"}'
        values: _x11 1x19
    alert_rule_test:
      - { eval_time: 10m, alertname: AtomuncReplicasDisagree }
      - eval_time: 20m
        alertname: AtomuncReplicasDisagree
        exp_alerts:
          - exp_labels: { severity: warning, model: logd }
            exp_annotations: { summary: Replicas serve different versions of logd. }

  - name: of a familiar, a drifting and a barely used model, only the drifting one alerts
    interval: 1m
    input_series:
      - { series: 'atomunc_molecules_total{model="familiar"}', values: 0+100x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="familiar", target="y", le="1.0"}', values: 0+50x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="familiar", target="y", le="4.0"}', values: 0+100x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="familiar", target="y", le="+Inf"}', values: 0+100x120 }
      - { series: 'atomunc_warnings_total{model="familiar", code="high_uncertainty"}', values: 0+1x120 }
      - { series: 'atomunc_warnings_total{model="familiar", code="net_charge"}', values: 0+60x120 }
      - { series: 'atomunc_molecules_total{model="drifting"}', values: 0+100x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="drifting", target="y", le="2.0"}', values: 0x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="drifting", target="y", le="4.0"}', values: 0+100x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="drifting", target="y", le="+Inf"}', values: 0+100x120 }
      - { series: 'atomunc_warnings_total{model="drifting", code="unseen_element"}', values: 0+25x120 }
      - { series: 'atomunc_molecules_total{model="quiet"}', values: 0+1x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="quiet", target="y", le="4.0"}', values: 0x120 }
      - { series: 'atomunc_epistemic_ratio_bucket{model="quiet", target="y", le="+Inf"}', values: 0+1x120 }
      - { series: 'atomunc_warnings_total{model="quiet", code="unseen_element"}', values: 0+1x120 }
    alert_rule_test:
      - eval_time: 2h
        alertname: AtomuncBeyondTraining
        exp_alerts:
          - exp_labels: { severity: info, model: drifting, target: "y" }
            exp_annotations:
              summary: >-
                The median epistemic variance of y in drifting is 3.0 times its held-out level.
                Measure some of the new chemistry.
      - eval_time: 2h
        alertname: AtomuncUnfamiliarStructures
        exp_alerts:
          - exp_labels: { severity: info, model: drifting, code: unseen_element }
            exp_annotations:
              summary: 25% of the molecules sent to drifting get the warning unseen_element.
