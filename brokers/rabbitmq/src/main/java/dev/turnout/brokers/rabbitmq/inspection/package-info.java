/** Measures, checks and creates queues over AMQP alone, and keeps the latch. */
@NullMarked
package dev.turnout.brokers.rabbitmq.inspection;

import org.jspecify.annotations.NullMarked;
