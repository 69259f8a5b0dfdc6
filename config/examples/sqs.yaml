# Amazon SQS. Credentials come from the usual AWS chain. See docs/brokers/sqs.md.
routes:
  # A standard queue. If SNS feeds it, the key is read inside the envelope.
  orders:
    broker: sqs://eu-west-1
    # endpoint: http://127.0.0.1:9324   # for a local server such as ElasticMQ
    source: orders
    legacy:    {queue: orders-legacy,    dlq: orders-legacy-dlq,    outcomes: logs/turnout/orders-legacy/*.jsonl}
    candidate: {queue: orders-candidate, dlq: orders-candidate-dlq, outcomes: logs/turnout/orders-candidate/*.jsonl}
    shadow:    {queue: orders-shadow}
    key: order_id
    share: 0
    mirror: 100

  # A FIFO queue, written as its URL. The group is the key, so a group stays on one side.
  payments:
    broker: sqs://eu-west-1
    source: https://sqs.eu-west-1.amazonaws.com/111122223333/payments.fifo
    legacy: payments-legacy.fifo
    candidate: payments-candidate.fifo
    key: group-id
    share: 10
