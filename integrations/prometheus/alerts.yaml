# Alert rules for Turnout, scraped as the job "turnout". See docs/monitoring.md.
groups:
  - name: turnout
    rules:
      - alert: TurnoutDown
        expr: max by (job) (up{job="turnout"}) == 0 or absent(up{job="turnout"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No router answers. Messages wait in their source queues until one runs.

      - alert: TurnoutRouteStopped
        expr: max by (route) (turnout_consuming) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No router takes messages on {{ $labels.route }}; `turnout status` says why.

      - alert: TurnoutSourceWaiting
        expr: max by (route) (turnout_queue_age_seconds{side="source"}) > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Work has waited {{ $value | humanizeDuration }} in the source of {{ $labels.route }}; `turnout status` says why.

      - alert: TurnoutQueueAge
        expr: max by (route, side) (turnout_queue_age_seconds{side!~"source|shadow"}) > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The oldest {{ $labels.side }} message of {{ $labels.route }} has waited {{ $value | humanizeDuration }}.

      - alert: TurnoutQueueUnknown
        expr: max by (route, side) (turnout_queue_readable{side!="shadow"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.side }} queue of {{ $labels.route }} cannot be read, so its age cannot alert.

      - alert: TurnoutRolledBack
        expr: max by (route) (turnout_latched) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.route }} is rolled back until `turnout resume`."

      - alert: TurnoutLegacyStalled
        expr: max by (route) (turnout_legacy_stalled) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.route }} is rolled back, and legacy takes nothing. Start its workers."

      - alert: TurnoutAbortNotRolledBack
        expr: max by (route) (turnout_frozen) == 1 and max by (route) (turnout_share_percent) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.route }} passed a limit, and its candidate still gets messages."

      - alert: TurnoutDeadLetters
        expr: max by (route, side) (increase(turnout_dlq_arrivals_total{side!="shadow"}[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: Dead letters are arriving on the {{ $labels.side }} side of {{ $labels.route }}; see `turnout dlq list`.

      - alert: TurnoutParked
        expr: max by (route) (turnout_parked_messages) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.route }} has messages that no side could take; see `turnout dlq list`."

      - alert: TurnoutBreakerOpen
        expr: max by (route, side) (turnout_breaker_open) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.side }} queue of {{ $labels.route }} takes no messages.

      - alert: TurnoutStoreDown
        expr: turnout_store_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use the store. It routes on, but nothing judges the candidate."

      - alert: TurnoutEditRejected
        expr: turnout_config_rejected == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The last edit of the file is not in force on {{ $labels.instance }}; its log says why.
