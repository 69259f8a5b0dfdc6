package dev.turnout.brokers.kafka;

/** The values of a route's {@code delivery} setting. */
enum Delivery {
  EXACTLY_ONCE,
  AT_LEAST_ONCE
}
