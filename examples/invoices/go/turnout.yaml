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
      url: http://127.0.0.1:8491/jobs
      secret: ${JOBS_SECRET}
      concurrency: 16
      lease: 5s
    shadow:
      queue: invoices.shadow
      url: http://127.0.0.1:8492/jobs
      secret: ${JOBS_SECRET}
      concurrency: 4
    share: 0
    mirror: 100
    abort:
      duration: {p95: 10s}
    capture:
      database: ${DATABASE_URL}
      sandbox: ${DATABASE_URL}
