/** Consumes a queue and forwards its messages, for routing and for reclaim. */
@NullMarked
package dev.turnout.brokers.rabbitmq.routing;

import org.jspecify.annotations.NullMarked;
