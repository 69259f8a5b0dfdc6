/** Code that uses non-public parts of kafka-clients, and so depends on its exact version. */
@NullMarked
package dev.turnout.brokers.kafka.internal;

import org.jspecify.annotations.NullMarked;
