package dev.turnout.rollout.commands;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.rollout.alerts.LegacyHealth;
import dev.turnout.rollout.alerts.SourceWatch;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.PlanRules;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.TargetSplit;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.CountTable;
import dev.turnout.store.tables.Heartbeat;
import dev.turnout.store.tables.SideReading;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a route's {@link Status} together. */
final class StatusReader {
  private static final Duration READING_LASTS = Duration.ofSeconds(30);

  private static final String NO_WAY_BACK =
      "legacy has no consumer, so an abort would alert but not roll back";

  /** What a route is meant to do, from its file or else from its routers' heartbeats. */
  private record Intent(
      String name,
      Percent share,
      Percent mirror,
      TargetSplit target,
      @Nullable PlanConfig plan,
      Duration every,
      Map<Side, String> queues,
      @Nullable RouteConfig file) {

    static Intent of(RouteConfig route, RolloutState state, Replicas replicas) {
      Split file = route.split();
      Map<Side, String> queues = new EnumMap<>(Side.class);
      for (Side side : Side.values()) {
        QueueRef queue = route.topology().queue(side);
        if (queue != null) {
          queues.put(side, queue.name());
        }
      }
      TargetSplit target = TargetSplit.of(route, state, file.share().min(replicas.lowest()));
      return new Intent(
          route.name(),
          file.share(),
          file.mirror(),
          target,
          route.plan(),
          route.abort().every(),
          queues,
          route);
    }

    static Intent ofRouters(String name, RolloutState state, Replicas replicas) {
      Map<Side, String> queues = new EnumMap<>(Side.class);
      replicas
          .live()
          .forEach(
              beat -> beat.breakers().keySet().forEach(side -> queues.put(side, "(its queue)")));
      TargetSplit target =
          new TargetSplit(
                  state.share().min(replicas.lowest()), state.mirror(), "as the routers have it")
              .under(state.latch());
      return new Intent(
          name,
          replicas.lowest(),
          state.mirror(),
          target,
          null,
          AbortLimits.DEFAULT.every(),
          queues,
          null);
    }
  }

  private final Intent route;
  private final Store store;
  private final RolloutRepository repository;
  private final RolloutState state;
  private final List<Heartbeat> beats;
  private final Percent cap;
  private final boolean blocked;
  private final boolean silent;
  private final Instant now;

  /** Without a file, the route's intent is taken from its routers. */
  private StatusReader(
      String name, @Nullable RouteConfig file, Store store, Replicas replicas, Instant now) {
    this.store = store;
    this.now = now;
    repository = new RolloutRepository(store);
    state = repository.state(name);
    route =
        file == null ? Intent.ofRouters(name, state, replicas) : Intent.of(file, state, replicas);
    beats = replicas.live();
    blocked = replicas.isAnyBlocked();
    silent = replicas.hasSilentSender();
    cap = route.share().min(replicas.lowest());
  }

  static Status readRouters(List<String> routes, Store store) {
    return readInto(new LinkedHashMap<>(), routes, Map.of(), store);
  }

  static Status read(List<RouteConfig> routes, Store store) {
    Map<String, RouteConfig> files = new LinkedHashMap<>();
    routes.forEach(route -> files.put(route.name(), route));
    Map<String, Status.Route> found = new LinkedHashMap<>();
    try {
      return readInto(found, files.keySet(), files, store);
    } catch (StoreException e) {
      routes.forEach(route -> found.putIfAbsent(route.name(), unknown(route.split())));
      return new Status(store.clock().instant(), found, e.getMessage());
    }
  }

  private static Status readInto(
      Map<String, Status.Route> found,
      Iterable<String> names,
      Map<String, RouteConfig> files,
      Store store) {
    Instant now = store.now();
    Function<String, Replicas> replicas = Replicas.read(store);
    for (String name : names) {
      found.put(
          name, new StatusReader(name, files.get(name), store, replicas.apply(name), now).read());
    }
    return new Status(now, found, null);
  }

  private static Status.Route unknown(Split split) {
    return new Status.Route(
        split.share().value(),
        null,
        "the store cannot be read",
        split.mirror().value(),
        null,
        null,
        null,
        null,
        null,
        null,
        Verdict.INCONCLUSIVE,
        Map.of(),
        null,
        List.of(),
        null,
        null,
        List.of(),
        null,
        Map.of(),
        Map.of(),
        null,
        Map.of());
  }

  private Status.Route read() {
    TargetSplit target = route.target();
    BigDecimal effective = highest(Heartbeat::effectiveShare, target.share());
    Duration lasts = route.every().multipliedBy(3).plus(READING_LASTS);
    Optional<Judgement> judgement =
        repository
            .judgement(route.name(), state)
            .filter(last -> last.at().plus(lasts).isAfter(now));
    CountTable.Totals totals = store.counts().of(route.name());
    Map<String, Long> routed = new LinkedHashMap<>();
    for (Side side : Side.values()) {
      routed.put(side.label(), totals.routed(side));
    }
    Optional<SourceWatch.Note> source =
        repository
            .source(route.name())
            .filter(note -> beats.stream().anyMatch(beat -> beat.router().equals(note.router())));
    Latch latch = state.latch();
    boolean aborted = latch != null && latch.cause().equals(Latch.ABORT);
    return new Status.Route(
        route.share().value(),
        effective,
        reason(target, Percent.of(effective)),
        route.mirror().value(),
        highest(Heartbeat::mirror, target.mirror()),
        latch != null,
        latch,
        state.freeze(),
        state.trialSince(),
        route.plan() == null ? null : progress(route.plan(), judgement.orElse(null)),
        latch != null
            ? Verdict.ABORT
            : judgement.map(Judgement::verdict).orElse(Verdict.INCONCLUSIVE),
        versions(judgement),
        judgement.map(Judgement::at).orElse(null),
        aborted
            ? requireNonNull(latch).evidence()
            : judgement.map(Judgement::checks).orElse(List.of()),
        warnings(source, judgement),
        state.reclaimOwed() && target.share().isNone() ? reclaim() : null,
        beats.stream()
            .sorted(Comparator.comparing(Heartbeat::router))
            .map(StatusReader::router)
            .toList(),
        routed,
        totals.reasons(),
        totals.skipped(),
        store.parked().count(route.name()),
        queues(source));
  }

  private @Nullable String warnings(
      Optional<SourceWatch.Note> source, Optional<Judgement> judgement) {
    String all =
        Stream.of(
                source.filter(SourceWatch.Note::overdue).isPresent() ? SourceWatch.WAITING : null,
                warning(judgement),
                repository.fedQueues(route.name()).leftover())
            .filter(Objects::nonNull)
            .collect(Collectors.joining("; "));
    return all.isEmpty() ? null : all;
  }

  private @Nullable String warning(Optional<Judgement> judgement) {
    RouteConfig file = route.file();
    if (file == null) {
      return null;
    }
    if (state.latch() != null) {
      return LegacyHealth.read(file, store, now).stalled() ? LegacyHealth.STALLED : null;
    }
    return judgement.filter(last -> !last.legacyAlive()).isPresent()
            && !route.target().share().isNone()
            && LegacyHealth.read(file, store, now).isDead()
        ? NO_WAY_BACK
        : null;
  }

  private Map<String, String> versions(Optional<Judgement> judgement) {
    Map<String, String> versions = new TreeMap<>();
    state.versions().forEach((side, version) -> versions.put(side, version.name()));
    judgement.ifPresent(last -> versions.putAll(last.versions()));
    return versions;
  }

  private BigDecimal highest(Function<Heartbeat, BigDecimal> part, Percent withNoRouter) {
    return beats.stream().map(part).max(Comparator.naturalOrder()).orElse(withNoRouter.value());
  }

  private String reason(TargetSplit target, Percent effective) {
    RolloutState.Handover handover = state.handover();
    if (beats.isEmpty()) {
      return target.reason()
          + (silent
              ? "; a router has fallen silent. If it only cannot write to the store, its share may differ"
              : "; no router is running");
    }
    if (handover != null && handover.retryAt() != null) {
      return "the raise to %s waits for legacy to finish its messages; the next try is at %s"
          .formatted(handover.share(), handover.retryAt().truncatedTo(ChronoUnit.SECONDS));
    }
    if (handover != null) {
      return "handing keys over for share " + target.share() + ": " + target.reason();
    }
    return effective.equals(target.share()) ? target.reason() : "a router has yet to follow";
  }

  private Status.Progress progress(PlanConfig plan, @Nullable Judgement judgement) {
    PlanRules.Outlook outlook = PlanRules.outlook(plan, state, cap, judgement, now);
    return new Status.Progress(
        plan.steps().stream().map(PlanConfig::nameOf).toList(),
        PlanConfig.nameOf(PlanRules.allowed(plan, state)),
        outlook.next() == null ? null : PlanConfig.nameOf(outlook.next()),
        blocked && outlook.next() != null
            ? List.of("the candidate's queue to take messages")
            : outlook.waitsFor(),
        blocked ? null : outlook.expectedAt(),
        judgement == null || state.latch() != null ? null : judgement.promotion());
  }

  private Status.@Nullable Reclaim reclaim() {
    return beats.isEmpty()
        ? new Status.Reclaim(0, null, null, "it begins when a router runs")
        : repository.reclaim(route.name()).orElse(null);
  }

  private static Status.Router router(Heartbeat beat) {
    Map<String, String> breakers = new LinkedHashMap<>();
    beat.breakers().forEach((side, breaker) -> breakers.put(side.label(), breaker));
    return new Status.Router(
        beat.router(), beat.state(), beat.problem(), beat.share(), beat.effectiveShare(), breakers);
  }

  private Map<String, Status.Queue> queues(Optional<SourceWatch.Note> source) {
    Map<String, Status.Queue> queues = new LinkedHashMap<>();
    RouteConfig file = route.file();
    String sourceName = file == null ? "(its queue)" : file.topology().source().name();
    queues.put(
        Status.SOURCE,
        source.map(SourceWatch.Note::source).orElse(new Status.Queue(sourceName, null, null)));
    route.queues().forEach((side, name) -> queues.put(side.label(), queue(side, name)));
    return queues;
  }

  private Status.Queue queue(Side side, String name) {
    Optional<SideReading> reading =
        store
            .readings()
            .latest(route.name(), side, SideReading.Subject.QUEUE)
            .filter(last -> last.at().plus(READING_LASTS).isAfter(now));
    return new Status.Queue(
        name,
        reading.map(SideReading::count).orElse(null),
        reading.map(SideReading::age).map(Duration::toSeconds).orElse(null));
  }
}
