package dev.turnout.rollout.commands;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.situation.RouteFacts;
import dev.turnout.comparator.situation.RouteFacts.Evidence;
import dev.turnout.comparator.situation.RouteFacts.Live;
import dev.turnout.comparator.situation.RouteFacts.Plan;
import dev.turnout.comparator.situation.RouteFacts.QueueTrouble;
import dev.turnout.comparator.situation.RouteFacts.Steering;
import dev.turnout.comparator.situation.RouteFacts.Traffic;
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
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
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
  private static final String NO_WAY_BACK =
      "legacy has no consumer, so an abort would alert but not roll back";

  private final Intent route;
  private final Store store;
  private final RolloutRepository repository;
  private final RolloutState state;
  private final List<Heartbeat> beats;
  private final List<Status.Router> routers;
  private final RouterPresence presence;
  private final Percent cap;
  private final boolean blocked;
  private final Instant now;

  /** Without a file, the route's intent is taken from its routers. */
  private StatusReader(
      String name,
      @Nullable RouteConfig file,
      Store store,
      Replicas replicas,
      RouterPresence.Inquiry silence,
      Observer observer,
      Instant now) {
    this.store = store;
    this.now = now;
    repository = new RolloutRepository(store);
    RolloutState stored = repository.state(name);
    // A store that takes no writes lacks a rollback that has reached the router through the broker.
    state =
        stored.latch() == null && replicas.live().isEmpty()
            ? stored.withLatch(observer.ownRouter(name).map(Observer.OwnRouter::latch).orElse(null))
            : stored;
    route =
        file == null ? Intent.ofRouters(name, state, replicas) : Intent.of(file, state, replicas);
    beats = replicas.live();
    routers =
        beats.stream()
            .sorted(Comparator.comparing(Heartbeat::router))
            .map(StatusReader::router)
            .toList();
    presence =
        routers.isEmpty()
            ? silence.about(name, route.share().value())
            : RouterPresence.ofLive(routers);
    blocked = replicas.isAnyBlocked();
    cap = route.share().min(replicas.lowest());
  }

  static Status readRouters(List<String> routes, Store store) {
    return readInto(new LinkedHashMap<>(), routes, Map.of(), store, new Observer() {});
  }

  static Status read(List<RouteConfig> routes, Store store, Observer observer) {
    Map<String, RouteConfig> files = new LinkedHashMap<>();
    routes.forEach(route -> files.put(route.name(), route));
    Map<String, Status.Route> found = new LinkedHashMap<>();
    try {
      return readInto(found, files.keySet(), files, store, observer);
    } catch (StoreException e) {
      String why = String.valueOf(e.getMessage());
      routes.forEach(route -> found.putIfAbsent(route.name(), unknown(route, why, observer)));
      return new Status(store.clock().instant(), found, why);
    }
  }

  private static Status readInto(
      Map<String, Status.Route> found,
      Iterable<String> names,
      Map<String, RouteConfig> files,
      Store store,
      Observer observer) {
    Instant now = store.now();
    Function<String, Replicas> replicas = Replicas.read(store);
    RouterPresence.Inquiry silence = new RouterPresence.Inquiry(store, observer);
    for (String name : names) {
      found.put(
          name,
          new StatusReader(
                  name, files.get(name), store, replicas.apply(name), silence, observer, now)
              .read(observer));
    }
    return new Status(now, found, null);
  }

  private static Status.Route unknown(RouteConfig route, String why, Observer observer) {
    Split split = route.split();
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
        Map.of(),
        StatusFacts.withoutStore(route, why, observer));
  }

  private Status.Route read(Observer observer) {
    TargetSplit target = route.target();
    BigDecimal effective = highest(Heartbeat::effectiveShare, target.share());
    Duration lasts = route.every().multipliedBy(3).plus(SideQueue.READING_LASTS);
    Optional<Judgement> judgement =
        repository
            .judgement(route.name(), state)
            .filter(last -> last.at().plus(lasts).isAfter(now))
            // Messages may flow unjudged, so a pass from before the silence no longer holds.
            .filter(last -> !presence.isCutOff() || last.verdict() == Verdict.ABORT);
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
    List<Check> checks =
        latch != null && latch.cause().equals(Latch.ABORT)
            ? latch.evidence()
            : judgement.map(Judgement::checks).orElse(List.of());
    Verdict judged = judgement.map(Judgement::verdict).orElse(Verdict.INCONCLUSIVE);
    Verdict verdict = latch != null ? Verdict.ABORT : judged;
    String reason = reason(target, Percent.of(effective));
    Traffic traffic =
        new Traffic(
            effective,
            highest(Heartbeat::mirror, target.mirror()),
            route.share().value(),
            limiter(target, effective));
    Status.Progress plan =
        route.plan() == null ? null : progress(route.plan(), judgement.orElse(null));
    Status.Reclaim reclaim =
        state.reclaimOwed() && target.share().isNone() && presence.storeProblem() == null
            ? reclaim()
            : null;
    List<SideQueue> sides =
        route.queues().entrySet().stream()
            .map(
                queue -> SideQueue.read(route.name(), queue.getKey(), queue.getValue(), store, now))
            .toList();
    long parked = store.parked().count(route.name());
    Live live =
        new Live(
            presence.storeProblem(),
            presence.routers(),
            presence.problems(),
            troubles(sides, traffic),
            source.filter(SourceWatch.Note::overdue).map(StatusFacts::backlog).orElse(null),
            judgement.filter(last -> !last.legacyAlive()).isPresent(),
            parked > 0 || routed.values().stream().anyMatch(count -> count > 0),
            parked,
            reclaim == null ? null : StatusFacts.of(reclaim),
            repository.fedQueues(route.name()).leftover(),
            route.file() == null || beats.isEmpty()
                ? Steering.STEADY
                : new SteeringReader(route.file(), state, store, now)
                    .read(beats, judgement.orElse(null), lasts));
    return new Status.Route(
        route.share().value(),
        effective,
        reason,
        route.mirror().value(),
        traffic.mirror(),
        latch != null,
        latch,
        state.freeze(),
        state.trialSince(),
        plan,
        verdict,
        versions(judgement),
        judgement.map(Judgement::at).orElse(null),
        checks,
        warning(live),
        reclaim,
        routers,
        routed,
        totals.reasons(),
        totals.skipped(),
        parked,
        queues(source, sides),
        new RouteFacts(
            route.name(),
            requireNonNullElse(presence.traffic(), traffic),
            StatusFacts.stop(latch),
            StatusFacts.stop(state.freeze()),
            new Evidence(
                checks.stream().anyMatch(Check::aborts) ? Verdict.ABORT : judged,
                checks,
                observer.findings(route.name()).orElse(null)),
            plan == null ? null : new Plan(plan.next(), plan.waitsFor(), plan.expectedAt()),
            live,
            StatusFacts.times(observer)));
  }

  private @Nullable String warning(Live live) {
    boolean stalled =
        live.trouble(Side.LEGACY)
            .filter(queue -> queue.kind() == QueueTrouble.Kind.STALLED)
            .isPresent();
    String all =
        Stream.of(
                live.sourceBacklog() == null ? null : SourceWatch.WAITING,
                stalled ? LegacyHealth.STALLED : null,
                live.hasNoWayBack() && !route.target().share().isNone() ? NO_WAY_BACK : null,
                live.leftover())
            .filter(Objects::nonNull)
            .collect(Collectors.joining("; "));
    return all.isEmpty() ? null : all;
  }

  /** Legacy always counts, since a rollback needs it. The others count while they get messages. */
  private List<QueueTrouble> troubles(List<SideQueue> sides, Traffic traffic) {
    RouteConfig file = route.file();
    if (file == null) {
      return List.of();
    }
    return sides.stream()
        .filter(queue -> queue.side() == Side.LEGACY || traffic.of(queue.side()).signum() > 0)
        .flatMap(queue -> queue.trouble(file, store, beats.isEmpty() ? null : now).stream())
        .toList();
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
          + (presence.isCutOff()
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

  /** The reason as a clause; null where it is the files or a handover, which are told apart. */
  private @Nullable String limiter(TargetSplit target, BigDecimal effective) {
    return target.share().equals(Percent.of(effective)) && cap.isAbove(target.share())
        ? target.reason()
        : null;
  }

  private Status.Progress progress(PlanConfig plan, @Nullable Judgement judgement) {
    List<String> steps = plan.steps().stream().map(PlanConfig::nameOf).toList();
    if (state.latch() != null) {
      return new Status.Progress(
          steps,
          Status.Progress.ROLLED_BACK,
          steps.get(0),
          List.of("`turnout resume`"),
          null,
          null);
    }
    PlanRules.Outlook outlook = PlanRules.outlook(plan, state, cap, judgement, now);
    List<String> waitsFor = new ArrayList<>(outlook.waitsFor());
    if (blocked && outlook.next() != null) {
      waitsFor.add(0, "the candidate's queue to take messages");
    }
    return new Status.Progress(
        steps,
        PlanConfig.nameOf(PlanRules.allowed(plan, state)),
        outlook.next() == null ? null : PlanConfig.nameOf(outlook.next()),
        List.copyOf(waitsFor),
        blocked ? null : outlook.expectedAt(),
        judgement == null ? null : judgement.promotion());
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

  private Map<String, Status.Queue> queues(
      Optional<SourceWatch.Note> source, List<SideQueue> sides) {
    Map<String, Status.Queue> queues = new LinkedHashMap<>();
    RouteConfig file = route.file();
    String sourceName = file == null ? "(its queue)" : file.topology().source().name();
    queues.put(
        Status.SOURCE,
        source.map(SourceWatch.Note::source).orElse(new Status.Queue(sourceName, null, null)));
    sides.forEach(queue -> queues.put(queue.side().label(), queue.figures()));
    return queues;
  }
}
