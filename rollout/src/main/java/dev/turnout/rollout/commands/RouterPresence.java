package dev.turnout.rollout.commands;

import dev.turnout.comparator.situation.RouteFacts.Routers;
import dev.turnout.comparator.situation.RouteFacts.Traffic;
import dev.turnout.router.RouteStatus;
import dev.turnout.store.Store;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.HeartbeatTable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a route's routers are at work. A store that is locked can still be read, and then looks
 * as if they had all died, so silence is never taken to mean that none runs.
 *
 * @param storeProblem why the store cannot be read or written
 * @param traffic what they do, where the store's own idea of that is out of date
 */
record RouterPresence(
    Routers routers,
    List<String> problems,
    @Nullable String storeProblem,
    @Nullable Traffic traffic) {

  static RouterPresence ofLive(List<Status.Router> live) {
    // A router that stands by takes nothing, however the one that should is doing.
    List<RouteStatus.State> active =
        live.stream()
            .map(router -> RouteStatus.State.valueOf(router.state().toUpperCase(Locale.ROOT)))
            .filter(state -> state != RouteStatus.State.STANDING_BY)
            .toList();
    boolean ready = active.isEmpty() || active.stream().anyMatch(RouteStatus.State::isReady);
    return new RouterPresence(
        ready ? Routers.ROUTING : Routers.STUCK,
        live.stream().flatMap(RouterPresence::problems).distinct().toList(),
        null,
        null);
  }

  private static Stream<String> problems(Status.Router router) {
    return Stream.concat(
        Stream.ofNullable(router.problem()),
        router.tripped().isEmpty()
            ? Stream.empty()
            : Stream.of("a queue takes no messages (breakers: " + router.tripped() + ")"));
  }

  /** For a store that does not answer, or that the observer's own router does not get into. */
  static RouterPresence despite(
      String storeProblem, Optional<Observer.OwnRouter> own, BigDecimal shareInFile) {
    return own.map(
            router ->
                new RouterPresence(
                    router.status().state().isReady() ? Routers.ROUTING : Routers.STUCK,
                    Stream.ofNullable(router.status().problem()).toList(),
                    storeProblem,
                    new Traffic(
                        router.split().share().value(),
                        router.split().mirror().value(),
                        shareInFile,
                        null)))
        .orElseGet(() -> new RouterPresence(Routers.UNKNOWN, List.of(), storeProblem, null));
  }

  /** Whether routers may be running that the store does not hear from. */
  boolean isCutOff() {
    return routers == Routers.SILENT || storeProblem != null;
  }

  /** Explains routes that have no live heartbeat, and reads what that takes only once. */
  static final class Inquiry {
    private static final Duration LOOK_BACK = Duration.ofDays(7);
    private static final String UNHEARD =
        "This router runs, but cannot write to the store, which is locked, full or read-only.";

    private final Store store;
    private final Observer observer;
    private @Nullable List<Heartbeat> newestFirst;
    private boolean writeTried;
    private @Nullable String writeProblem;

    Inquiry(Store store, Observer observer) {
      this.store = store;
      this.observer = observer;
    }

    RouterPresence about(String route, BigDecimal shareInFile) {
      Optional<Observer.OwnRouter> own = observer.ownRouter(route);
      if (own.isPresent()) {
        return despite(UNHEARD, own, shareInFile);
      }
      return lastBeat(route)
          .filter(beat -> !beat.state().equals(RouteStatus.State.STOPPED.label()))
          .map(beat -> new Traffic(beat.effectiveShare(), beat.mirror(), shareInFile, null))
          .map(last -> new RouterPresence(Routers.SILENT, List.of(), writeProblem(), last))
          .orElseGet(() -> new RouterPresence(Routers.NONE, List.of(), null, null));
    }

    private Optional<Heartbeat> lastBeat(String route) {
      if (newestFirst == null) {
        newestFirst =
            store.heartbeats().within(LOOK_BACK).stream()
                .map(HeartbeatTable.StoredHeartbeat::beat)
                .toList();
      }
      return newestFirst.stream().filter(beat -> beat.route().equals(route)).findFirst();
    }

    private @Nullable String writeProblem() {
      if (!writeTried) {
        writeTried = true;
        writeProblem = observer.writeProblem().orElse(null);
      }
      return writeProblem;
    }
  }
}
