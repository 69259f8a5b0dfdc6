/**
 * Kafka's clients, admin calls and errors, and the message and offset types that the other packages
 * share.
 */
@NullMarked
package dev.turnout.brokers.kafka.client;

import org.jspecify.annotations.NullMarked;
