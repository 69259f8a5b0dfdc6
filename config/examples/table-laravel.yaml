# Laravel's database queue. Producers keep writing to "orders"; start the PHP workers with
# --queue=orders.legacy. For Symfony's Doctrine transport, use `format: symfony` and
# `table: {name: messenger_messages, zone: UTC}`, or PHP's time zone before Symfony 6.3.
routes:
  orders:
    broker: mysql://app:${DB_PASSWORD}@127.0.0.1:3306/shop
    table: jobs
    format: laravel
    source: orders
    legacy:
      queue: orders.legacy
      dlq: {database: "mysql://app:${DB_PASSWORD}@127.0.0.1:3306/shop", table: failed_jobs}
    candidate: {queue: orders.candidate, dlq: orders.candidate.dead}
    shadow: orders.shadow
    key: orderId
    share: 0
    mirror: 100
