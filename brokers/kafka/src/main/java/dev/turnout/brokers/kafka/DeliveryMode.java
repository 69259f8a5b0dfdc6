package dev.turnout.brokers.kafka;

/** The values of a route's {@code delivery} setting. */
enum DeliveryMode {
  EXACTLY_ONCE,
  AT_LEAST_ONCE
}
