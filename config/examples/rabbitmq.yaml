# RabbitMQ. `turnout check --create` makes the missing queues. See docs/brokers/rabbitmq.md.
routes:
  orders:
    broker: amqp://app:${RABBIT_PASSWORD}@127.0.0.1:5672/%2f
    # With amqps://, for your own authority and a client certificate:
    # tls: {ca: ca.pem, cert: client.pem, key: client.key}
    source: orders
    legacy:    {queue: orders.legacy,    dlq: orders.legacy.dlq,    outcomes: logs/turnout/orders.legacy/*.jsonl}
    candidate: {queue: orders.candidate, dlq: orders.candidate.dlq, outcomes: logs/turnout/orders.candidate/*.jsonl}
    shadow:    {queue: orders.shadow}
    key: order_id
    share: 0
    mirror: 100
    # For consumers that dispatch on the routing key:
    # routing_key: original
