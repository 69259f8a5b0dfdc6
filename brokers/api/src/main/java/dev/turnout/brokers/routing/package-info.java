/** Moving messages: sources, their batches, sinks, and the results of sends. */
@NullMarked
package dev.turnout.brokers.routing;

import org.jspecify.annotations.NullMarked;
