# Prometheus alerting rules. docs/telemetry.md describes the metrics.
groups:
  - name: interlock
    rules:
      - alert: InterlockAbsent
        expr: absent(interlock_decision_failures_total)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No decision service reports metrics.
          description: If none is running, every guarded action is stopped. Check `interlock status` and /readyz.

      - alert: InterlockDecisionsFail
        expr: |
          sum(rate(interlock_decision_failures_total{code=~"unavailable|overloaded|internal"}[5m]))
            > 0.01 * (sum(rate(interlock_decisions_total[5m])) or vector(0))
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of actions get no decision, and so are stopped.
          description: The decision service's log names what did not answer. For `overloaded`, add replicas.

      - alert: InterlockDecisionsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(interlock_decision_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One decision in a hundred takes more than 250 ms.
          description: The dashboard's time by stage shows where it goes.

      - alert: InterlockRulesUnjudged
        expr: sum by (org) (rate(interlock_unjudged_rules_total[10m])) > 0.01 * sum by (org) (rate(interlock_decisions_total[10m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Rules of {{ $labels.org }} stop actions because they cannot be judged.
          description: In the journal, `matched[].error` gives the cause, such as a string where a number is compared.

      - alert: InterlockQuarantine
        expr: sum by (org) (increase(interlock_decisions_total{verdict="quarantine"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: An agent of {{ $labels.org }} was put in quarantine, or is trying to act from it.
          description: GET /v1/incidents lists the incidents.

      - alert: InterlockApprovalsPileUp
        expr: max(interlock_approvals_pending) > 100
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: More than 100 approvals have been waiting for half an hour.
          description: Check that the approval bots are connected, and whether a rule holds more than it should.

      - alert: InterlockEventsLag
        expr: max by (consumer) (interlock_event_lag_seconds) > 5
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.consumer }} is more than 5 s behind the journal."
          description: Approvals and incidents are announced late. While `risk` lags, rules that read risk are unjudged.

      - alert: InterlockCheckpointsStalled
        expr: max(interlock_checkpoint_age_seconds) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Journal records have gone five minutes without a signed checkpoint.
          description: Until one covers them, their removal would not show. Check the journal service's log and folder.
