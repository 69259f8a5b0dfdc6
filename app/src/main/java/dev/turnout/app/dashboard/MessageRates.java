package dev.turnout.app.dashboard;

import static java.util.Objects.requireNonNull;

import dev.turnout.rollout.commands.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/** One route's messages per second, from the counts that its page was last shown with. */
final class MessageRates {
  private static final Duration SHORTEST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofSeconds(8);

  private record Counted(Instant at, Map<String, Long> routed) {}

  private final Deque<Counted> recent = new ArrayDeque<>();

  /** The rates by side; empty until there are two counts at least a second apart. */
  synchronized Map<String, Double> of(Status status, String route) {
    Map<String, Long> routed = requireNonNull(status.routes().get(route)).routed();
    if (routed == null) {
      return Map.of();
    }
    Instant now = status.at();
    recent.removeIf(old -> old.at().plus(LONGEST).isBefore(now));
    if (recent.isEmpty() || recent.getLast().at().plus(SHORTEST).isBefore(now)) {
      recent.add(new Counted(now, routed));
    }
    Counted first = recent.getFirst();
    return first.at().plus(SHORTEST).isAfter(now)
        ? Map.of()
        : Status.rates(first.routed(), routed, Duration.between(first.at(), now));
  }
}
