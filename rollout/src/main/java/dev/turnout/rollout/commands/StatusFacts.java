package dev.turnout.rollout.commands;

import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.alerts.SourceWatch;
import dev.turnout.rollout.state.Latch;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the parts of a {@link Status} into {@link RouteFacts}. */
final class StatusFacts {
  private static final DateTimeFormatter TIMES =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss zzz", Locale.ENGLISH);

  private StatusFacts() {}

  static RouteFacts withoutStore(RouteConfig route, String why, Observer observer) {
    Optional<Observer.OwnRouter> own = observer.ownRouter(route.name());
    RouterPresence presence = RouterPresence.despite(why, own, route.split().share().value());
    return new RouteFacts(
        route.name(),
        presence.traffic(),
        stop(own.map(Observer.OwnRouter::latch).orElse(null)),
        null,
        new RouteFacts.Evidence(Verdict.INCONCLUSIVE, List.of(), null),
        null,
        new RouteFacts.Live(
            why,
            presence.routers(),
            presence.problems(),
            List.of(),
            null,
            false,
            true,
            0,
            null,
            null),
        times(observer));
  }

  static DateTimeFormatter times(Observer observer) {
    // The offset alone would be shown as "Z".
    return TIMES.withZone(
        observer.zone().equals(ZoneOffset.UTC) ? ZoneId.of("UTC") : observer.zone());
  }

  static RouteFacts.@Nullable Stop stop(@Nullable Latch latch) {
    return latch == null
        ? null
        : new RouteFacts.Stop(latch.at(), latch.cause().equals(Latch.ABORT), latch.text());
  }

  static RouteFacts.Backlog backlog(SourceWatch.Note note) {
    return new RouteFacts.Backlog(note.source().name(), note.source().words());
  }

  static RouteFacts.Reclaim of(Status.Reclaim reclaim) {
    return new RouteFacts.Reclaim(
        reclaim.words(),
        reclaim.problem() != null && reclaim.waiting() != null && reclaim.waiting() > 0);
  }
}
