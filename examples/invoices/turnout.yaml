routes:
  invoices:
    broker: ${REDIS_URL}
    format: laravel
    source: invoices
    key: orderId
    legacy:
      queue: invoices.legacy
      dlq: {database: "${DATABASE_URL}", table: failed_jobs}
      outcomes: logs/turnout/invoices.legacy/*.jsonl
    candidate:
      queue: invoices.candidate
      dlq: invoices.failed
      outcomes: logs/turnout/invoices.candidate/*.jsonl
    shadow:
      queue: invoices.shadow
      outcomes: logs/turnout/invoices.shadow/*.jsonl
    share: 0
    mirror: 100
    abort:
      duration: {p95: 10s}
    capture:
      database: ${DATABASE_URL}
      sandbox: ${DATABASE_URL}
