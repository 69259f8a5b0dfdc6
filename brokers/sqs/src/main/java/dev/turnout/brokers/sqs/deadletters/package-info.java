/** Reads a dead-letter queue, and records in a dead letter why it failed. */
@NullMarked
package dev.turnout.brokers.sqs.deadletters;

import org.jspecify.annotations.NullMarked;
