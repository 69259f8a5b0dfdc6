# Written by `turnout demo`, which replaces this folder's files on each run.
admin: {listen: "127.0.0.1:0"}

routes:
  orders:
    broker: %2$s
    source:    {queue: %1$s%3$s}
    legacy:    {queue: %1$s-legacy%4$s, dlq: %1$s-legacy-dlq, outcomes: logs/%1$s-legacy/*.jsonl}
    candidate: {queue: %1$s-candidate%5$s, dlq: %1$s-dlq, outcomes: logs/%1$s-candidate/*.jsonl}
    shadow:    {queue: %1$s-shadow%6$s, outcomes: logs/%1$s-shadow/*.jsonl}
    key: order_id
    share: 0
    mirror: 100
    abort: {every: 3s}
    capture: {database: "sqlite:shop.db", sandbox: "sqlite:shop.db"}
