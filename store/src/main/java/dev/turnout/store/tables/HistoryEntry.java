package dev.turnout.store.tables;

import java.math.BigDecimal;
import java.time.Instant;

/**
 * One entry of a route's history.
 *
 * @param share the effective share from then on, in percent
 * @param cause one word for programs, such as {@code start} or {@code reload}
 * @param text what changed, for people
 * @param startsStep whether a step starts here, because the split or the consumer's version changed
 */
public record HistoryEntry(
    Instant at,
    String route,
    BigDecimal share,
    BigDecimal mirror,
    String cause,
    String text,
    boolean startsStep) {}
