/** The worker library's side: leasing jobs from a Redis queue. */
@NullMarked
package dev.turnout.brokers.redis.intake;

import org.jspecify.annotations.NullMarked;
