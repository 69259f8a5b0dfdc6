package dev.turnout.store.tables;

import dev.turnout.messages.Side;

/**
 * A number of messages of one route.
 *
 * @param skipped true for copies that were not made, whose {@code reason} is the cause
 */
public record MessageCount(Side side, String reason, boolean skipped, long messages) {}
