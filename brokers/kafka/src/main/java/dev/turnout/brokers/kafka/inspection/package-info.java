/**
 * Measures topics, checks a route, ends hanging transactions, and keeps the latch and saved
 * offsets.
 */
@NullMarked
package dev.turnout.brokers.kafka.inspection;

import org.jspecify.annotations.NullMarked;
