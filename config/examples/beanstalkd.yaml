# Beanstalkd. Start the server with `-b DIR -f0`. See docs/brokers/beanstalkd.md.
routes:
  orders:
    broker: beanstalk://127.0.0.1:11300
    source: orders
    # TUBE:buried makes a tube's buried jobs the side's dead-letter queue.
    legacy:    {queue: orders.legacy,    dlq: "orders.legacy:buried",    outcomes: logs/turnout/orders.legacy/*.jsonl}
    candidate: {queue: orders.candidate, dlq: "orders.candidate:buried", outcomes: logs/turnout/orders.candidate/*.jsonl}
    shadow:    {queue: orders.shadow}
    format: laravel
    key: orderId
    share: 0
    mirror: 100
