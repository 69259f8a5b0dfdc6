package dev.turnout.rollout.commands;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts.Handover;
import dev.turnout.comparator.situation.RouteFacts.Steering;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.store.Store;
import dev.turnout.store.tables.Heartbeat;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@link Steering} of a route that has running routers. */
record SteeringReader(RouteConfig file, RolloutState state, Store store, Instant now) {
  private static final Duration IDLE_AFTER = Duration.ofMinutes(15);

  /**
   * @param judgement null unless there is one from the last {@code lasts}
   */
  Steering read(List<Heartbeat> routers, @Nullable Judgement judgement, Duration lasts) {
    return new Steering(
        file.topology().candidate() != null,
        otherShares(routers),
        handover(),
        unjudged(judgement, lasts),
        judgement != null && judgement.verdict() == Verdict.PASS ? idleFor() : null);
  }

  private Map<String, BigDecimal> otherShares(List<Heartbeat> routers) {
    Map<String, BigDecimal> shares = new TreeMap<>();
    routers.stream()
        .filter(router -> router.share().compareTo(file.split().share().value()) != 0)
        .forEach(router -> shares.put(router.router(), router.share()));
    return shares;
  }

  private @Nullable Handover handover() {
    RolloutState.Handover handover = state.handover();
    return handover == null
        ? null
        : new Handover(
            handover.share().value(),
            handover.share().isAbove(state.share()) ? Side.LEGACY : Side.CANDIDATE,
            handover.retryAt());
  }

  private @Nullable String unjudged(@Nullable Judgement judgement, Duration lasts) {
    RolloutState.StoredStep step = state.stepToJudge();
    if (step == null || state.latch() != null) {
      return null;
    }
    if (judgement == null) {
      return step.since().plus(lasts).isBefore(now) ? "The guard's verdict is overdue." : null;
    }
    return judgement.checks().stream()
        .filter(check -> check.name().equals("store"))
        .map(Check::detail)
        .findFirst()
        .orElse(null);
  }

  private @Nullable Duration idleFor() {
    return Stream.of(Side.LEGACY, Side.CANDIDATE)
        .flatMap(side -> store.counts().lastRouted(file.name(), side).stream())
        .max(Comparator.naturalOrder())
        .map(last -> Duration.between(last, now))
        .filter(idle -> idle.compareTo(IDLE_AFTER) > 0)
        .orElse(null);
  }
}
