package dev.turnout.rollout.commands;

import dev.turnout.config.Split;
import dev.turnout.rollout.state.Latch;
import dev.turnout.router.RouteStatus;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the asker of a {@link Status} knows that the store does not. By default, nothing. */
public interface Observer {
  /** What a router in the asker's process is doing with a route. */
  record OwnRouter(Split split, RouteStatus status, @Nullable Latch latch) {}

  /** For the times in sentences. */
  default ZoneId zone() {
    return ZoneOffset.UTC;
  }

  /** The differences that a recent comparison found. */
  default Optional<List<String>> findings(String route) {
    return Optional.empty();
  }

  default Optional<OwnRouter> ownRouter(String route) {
    return Optional.empty();
  }

  /** Why the store takes no writes. Asked at most once, and only if routers have fallen silent. */
  default Optional<String> writeProblem() {
    return Optional.empty();
  }
}
