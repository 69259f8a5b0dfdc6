/** Connections to Redis, finding the primary, Lua scripts, errors and the message types. */
@NullMarked
package dev.turnout.brokers.redis.client;

import org.jspecify.annotations.NullMarked;
