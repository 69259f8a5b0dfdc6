/** Counts and reads the records of a dead-letter topic. */
@NullMarked
package dev.turnout.brokers.kafka.deadletters;

import org.jspecify.annotations.NullMarked;
