# The variables come from the Secret "turnout". Consumers post their outcomes to the Service.
store: postgresql://turnout:${STORE_PASSWORD}@postgresql:5432/turnout
admin:
  listen: 0.0.0.0:8480
  token: ${TURNOUT_TOKEN}
  read_token: ${TURNOUT_READ_TOKEN}
  outcomes_token: ${TURNOUT_OUTCOMES_TOKEN}
reports: {directory: /var/lib/turnout/reports}

routes:
  orders:
    broker: amqp://app:${RABBIT_PASSWORD}@rabbitmq:5672/%2f
    source: orders
    legacy: orders.legacy
    shadow: {queue: orders.shadow, dlq: orders.shadow.dlq}
    candidate: {queue: orders.candidate, dlq: orders.candidate.dlq}
    key: order_id
    share: 0
    mirror: 100
