/** Checking a route's keys and server, and keeping the latch. */
@NullMarked
package dev.turnout.brokers.redis.inspection;

import org.jspecify.annotations.NullMarked;
