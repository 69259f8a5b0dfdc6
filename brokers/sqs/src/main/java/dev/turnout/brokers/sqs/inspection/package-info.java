/** Checks a route's queues and permissions, creates queues, and keeps the latch. */
@NullMarked
package dev.turnout.brokers.sqs.inspection;

import org.jspecify.annotations.NullMarked;
