package dev.turnout.brokers;

import org.jspecify.annotations.Nullable;

/**
 * Where a queue's consumers stand, on a broker that keeps finished messages.
 *
 * @param text to be saved outside the broker
 * @param doubt why finished messages cannot be told from waiting ones; null when they can
 */
public record Position(String text, @Nullable String doubt) {}
