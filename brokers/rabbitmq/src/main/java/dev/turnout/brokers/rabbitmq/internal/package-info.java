/** Code that uses the RabbitMQ client's impl package, and so depends on its exact version. */
@NullMarked
package dev.turnout.brokers.rabbitmq.internal;

import org.jspecify.annotations.NullMarked;
