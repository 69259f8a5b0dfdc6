/** Reading and removing dead letters in lists, sorted sets and streams. */
@NullMarked
package dev.turnout.brokers.redis.deadletters;

import org.jspecify.annotations.NullMarked;
