package dev.turnout.brokers.inspection;

import org.jspecify.annotations.Nullable;

/**
 * How far a queue's consumers have read, on a broker that keeps finished messages.
 *
 * @param text the position in a form that can be saved outside the broker
 * @param doubt why finished messages cannot be told from waiting ones; null when they can
 */
public record ConsumerPosition(String text, @Nullable String doubt) {}
