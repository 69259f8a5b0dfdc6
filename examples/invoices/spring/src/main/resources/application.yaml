turnout:
  name: invoices
  format: laravel
  key: orderId
  dlq: invoices.failed
server:
  address: 127.0.0.1
  port: 0
management.health.mail.enabled: false
spring.jpa.open-in-view: false
