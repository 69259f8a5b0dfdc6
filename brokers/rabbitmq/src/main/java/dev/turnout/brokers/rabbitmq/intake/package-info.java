/** The worker library's consumer, with its retry queues and crash counts. */
@NullMarked
package dev.turnout.brokers.rabbitmq.intake;

import org.jspecify.annotations.NullMarked;
