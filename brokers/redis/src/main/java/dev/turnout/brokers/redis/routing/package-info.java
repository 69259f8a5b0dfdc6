/**
 * Reading and moving messages, with the commands for each structure: list, stream and sorted set.
 */
@NullMarked
package dev.turnout.brokers.redis.routing;

import org.jspecify.annotations.NullMarked;
