/** Checking a jobs table, measuring its queues, and keeping the latch. */
@NullMarked
package dev.turnout.brokers.sql.inspection;

import org.jspecify.annotations.NullMarked;
