package dev.turnout.store.tables;

import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The status that a running router reports for one route. Shares are in percent.
 *
 * @param router the router's host and a suffix for its process, such as {@code web-1/3fa9c2d0}
 * @param share the share in that router's file
 * @param breakers the state of each destination's circuit breaker
 * @param pausedFor the start of the handover for which it has stopped sending, if it has
 */
public record Heartbeat(
    String router,
    String route,
    BigDecimal share,
    BigDecimal effectiveShare,
    BigDecimal mirror,
    String state,
    @Nullable String problem,
    Map<Side, String> breakers,
    @Nullable Instant pausedFor) {}
