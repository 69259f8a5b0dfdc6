/** Reads a dead-letter queue, and the headers that retries and dead-lettering add. */
@NullMarked
package dev.turnout.brokers.rabbitmq.deadletters;

import org.jspecify.annotations.NullMarked;
