/** Reads a topic and forwards its records, in transactions on an exactly-once route. */
@NullMarked
package dev.turnout.brokers.kafka.routing;

import org.jspecify.annotations.NullMarked;
