# promtool test rules integrations/prometheus/alerts.test.yaml. Values are a minute apart.
rule_files: [alerts.yaml]
tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - {series: 'up{job="turnout", instance="a"}', values: 0x10}
      - {series: 'up{job="turnout", instance="b"}', values: 1x4 0x5}
      - {series: 'turnout_consuming{route="orders", instance="a"}', values: 0x10}
      - {series: 'turnout_consuming{route="orders", instance="b"}', values: 1x4 0x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: TurnoutDown}
      - {eval_time: 4m, alertname: TurnoutRouteStopped}
      - eval_time: 7m
        alertname: TurnoutDown
        exp_alerts:
          - exp_labels: {severity: critical, job: turnout}
            exp_annotations: {summary: "No router answers. Messages wait in their source queues until one runs."}
      - eval_time: 7m
        alertname: TurnoutRouteStopped
        exp_alerts:
          - exp_labels: {severity: critical, route: orders}
            exp_annotations: {summary: "No router takes messages on orders; `turnout status` says why."}

  - name: no target at all
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x5}
    alert_rule_test:
      - eval_time: 2m
        alertname: TurnoutDown
        exp_alerts:
          - exp_labels: {severity: critical, job: turnout}
            exp_annotations: {summary: "No router answers. Messages wait in their source queues until one runs."}

  - name: a live queue grows old, and the shadow's age wakes nobody
    interval: 1m
    input_series:
      - {series: 'turnout_queue_age_seconds{route="orders", side="candidate"}', values: 0+60x10}
      - {series: 'turnout_queue_age_seconds{route="orders", side="shadow"}', values: 9000x10}
    alert_rule_test:
      - {eval_time: 7m, alertname: TurnoutQueueAge}
      - eval_time: 8m
        alertname: TurnoutQueueAge
        exp_alerts:
          - exp_labels: {severity: critical, route: orders, side: candidate}
            exp_annotations: {summary: "The oldest candidate message of orders has waited 8m 0s."}

  - name: work waits in one source, and flows through a deep one
    interval: 1m
    input_series:
      - {series: 'turnout_queue_age_seconds{route="orders", side="source"}', values: 0+60x10}
      - {series: 'turnout_queue_age_seconds{route="busy", side="source"}', values: 15x10}
    alert_rule_test:
      - {eval_time: 7m, alertname: TurnoutSourceWaiting}
      - {eval_time: 8m, alertname: TurnoutQueueAge}
      - eval_time: 8m
        alertname: TurnoutSourceWaiting
        exp_alerts:
          - exp_labels: {severity: critical, route: orders}
            exp_annotations: {summary: "Work has waited 8m 0s in the source of orders; `turnout status` says why."}

  - name: a queue is unreadable or refuses for long
    interval: 1m
    input_series:
      - {series: 'turnout_queue_readable{route="orders", side="legacy"}', values: 1 0x9}
      - {series: 'turnout_breaker_open{route="orders", side="candidate"}', values: 0 1x9}
    alert_rule_test:
      - {eval_time: 5m, alertname: TurnoutQueueUnknown}
      - {eval_time: 5m, alertname: TurnoutBreakerOpen}
      - eval_time: 6m
        alertname: TurnoutQueueUnknown
        exp_alerts:
          - exp_labels: {severity: warning, route: orders, side: legacy}
            exp_annotations: {summary: "The legacy queue of orders cannot be read, so its age cannot alert."}
      - eval_time: 6m
        alertname: TurnoutBreakerOpen
        exp_alerts:
          - exp_labels: {severity: warning, route: orders, side: candidate}
            exp_annotations: {summary: "The candidate queue of orders takes no messages."}

  - name: an abort pages only while the candidate gets messages
    interval: 1m
    input_series:
      - {series: 'turnout_latched{route="orders"}', values: 0 1}
      - {series: 'turnout_frozen{route="live"}', values: 0 1}
      - {series: 'turnout_share_percent{route="live"}', values: 10 10}
      - {series: 'turnout_frozen{route="shadowed"}', values: 1 1}
      - {series: 'turnout_share_percent{route="shadowed"}', values: 0 0}
    alert_rule_test:
      - {eval_time: 0m, alertname: TurnoutRolledBack}
      - eval_time: 1m
        alertname: TurnoutRolledBack
        exp_alerts:
          - exp_labels: {severity: warning, route: orders}
            exp_annotations: {summary: "orders is rolled back until `turnout resume`."}
      - eval_time: 1m
        alertname: TurnoutAbortNotRolledBack
        exp_alerts:
          - exp_labels: {severity: critical, route: live}
            exp_annotations: {summary: "live passed a limit, and its candidate still gets messages."}

  - name: only the lease holder sees legacy stall
    interval: 1m
    input_series:
      - {series: 'turnout_legacy_stalled{route="orders", instance="a"}', values: 0 1}
      - {series: 'turnout_legacy_stalled{route="orders", instance="b"}', values: 0 0}
    alert_rule_test:
      - {eval_time: 0m, alertname: TurnoutLegacyStalled}
      - eval_time: 1m
        alertname: TurnoutLegacyStalled
        exp_alerts:
          - exp_labels: {severity: critical, route: orders}
            exp_annotations: {summary: "orders is rolled back, and legacy takes nothing. Start its workers."}

  - name: replicas that see the same dead letters do not add up
    interval: 1m
    input_series:
      - {series: 'turnout_dlq_arrivals_total{route="orders", side="candidate", instance="a"}', values: 0x15 4x3 9x3}
      - {series: 'turnout_dlq_arrivals_total{route="orders", side="candidate", instance="b"}', values: 0x15 4x3 9x3}
    alert_rule_test:
      - {eval_time: 18m, alertname: TurnoutDeadLetters}
      - eval_time: 21m
        alertname: TurnoutDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, route: orders, side: candidate}
            exp_annotations: {summary: "Dead letters are arriving on the candidate side of orders; see `turnout dlq list`."}

  - name: a message is parked
    interval: 1m
    input_series:
      - {series: 'turnout_parked_messages{route="orders"}', values: 0 1}
    alert_rule_test:
      - {eval_time: 0m, alertname: TurnoutParked}
      - eval_time: 1m
        alertname: TurnoutParked
        exp_alerts:
          - exp_labels: {severity: critical, route: orders}
            exp_annotations: {summary: "orders has messages that no side could take; see `turnout dlq list`."}

  - name: one process has a lasting problem
    interval: 1m
    input_series:
      - {series: 'turnout_store_up{instance="a"}', values: 1 0x5}
      - {series: 'turnout_config_rejected{instance="a"}', values: 0 1x5}
    alert_rule_test:
      - {eval_time: 2m, alertname: TurnoutStoreDown}
      - {eval_time: 2m, alertname: TurnoutEditRejected}
      - eval_time: 3m
        alertname: TurnoutStoreDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a cannot use the store. It routes on, but nothing judges the candidate."}
      - eval_time: 3m
        alertname: TurnoutEditRejected
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "The last edit of the file is not in force on a; its log says why."}
