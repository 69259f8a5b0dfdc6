package dev.turnout.rollout.commands;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.HistoryEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks whether a migration can be finished, and lists the steps. It changes nothing. */
public record FinishCheck(RouteConfig route, RouteAccess access, Store store, Ending ending) {
  public static final Duration QUIET = Duration.ofHours(24);

  /** Which parts are removed at the end. */
  public enum Ending {
    /** Legacy and the router. The new consumer reads the source. */
    COMPLETE,
    /** Legacy alone. */
    KEEP_ROUTER,
    /** The new consumer and the router. Legacy reads the source again. */
    ABANDON
  }

  public record Condition(String name, boolean met, String detail) {}

  /**
   * @param steps empty unless it is ready
   * @param routed messages per side since the store was created
   * @param verdict of the last 24 hours
   */
  public record SignOff(
      String route,
      Ending ending,
      boolean ready,
      Instant at,
      List<Condition> conditions,
      List<String> steps,
      Map<String, Long> routed,
      Verdict verdict,
      @Nullable Instant stepSince,
      List<HistoryEntry> history) {}

  /**
   * @param lastDay the report of the {@link #QUIET} time before now
   * @param progress is given a sentence before the check has to wait
   */
  public SignOff check(RouteReport lastDay, Instant now, Consumer<String> progress) {
    Status status = Status.of(List.of(route), store);
    if (status.problem() != null) {
      throw new StoreException(status.problem(), null);
    }
    Status.Route standing = requireNonNull(status.routes().get(route.name()));
    List<HistoryEntry> steps =
        store.history().between(route.name(), Instant.EPOCH, now).stream()
            .filter(HistoryEntry::startsStep)
            .toList();
    boolean back = ending == Ending.ABANDON;
    List<Condition> conditions = new ArrayList<>();
    conditions.add(share(standing, back ? Percent.NONE : Percent.ALL));
    if (!back) {
      conditions.add(legacyQuiet(lastDay, steps.isEmpty() ? now : steps.get(0).at(), now));
      conditions.add(
          new Condition(
              "verdict",
              lastDay.verdict() == Verdict.PASS,
              "The last 24 hours: " + lastDay.summary() + firstReason(lastDay)));
    }
    List<Side> emptied =
        ending == Ending.KEEP_ROUTER || route.topology().candidate() == null
            ? List.of(Side.LEGACY)
            : List.of(Side.LEGACY, Side.CANDIDATE);
    EmptyQueueCheck queues =
        new EmptyQueueCheck(route, access.broker(), emptied, back ? Side.LEGACY : Side.CANDIDATE);
    int queuesAt = conditions.size();
    Side leaving = back ? Side.CANDIDATE : Side.LEGACY;
    if (access.deadLetterSides().contains(leaving)) {
      conditions.add(noDeadLetters(leaving));
    }
    String leftover =
        new RolloutRepository(store)
            .fedQueues(route.name())
            .measured(route.topology(), access.broker())
            .leftover();
    if (leftover != null) {
      conditions.add(
          new Condition("former_candidate", false, "Not every queue is empty: " + leftover));
    }
    long parked = store.parked().count(route.name());
    conditions.add(
        new Condition(
            "parked",
            parked == 0,
            "The store holds " + ReportText.count(parked, "parked message") + "."));
    // Watching the queues can take a minute, so skip it while another condition is unmet.
    conditions.addAll(
        queuesAt,
        conditions.stream().allMatch(Condition::met) ? queues.watch(progress) : queues.readOnce());
    boolean ready = conditions.stream().allMatch(Condition::met);
    return new SignOff(
        route.name(),
        ending,
        ready,
        now,
        conditions,
        ready ? steps() : List.of(),
        requireNonNull(standing.routed()),
        lastDay.verdict(),
        standing.stepSince(),
        steps);
  }

  private static String firstReason(RouteReport report) {
    return report.verdict() == Verdict.PASS ? "" : " " + report.checks().get(0).detail();
  }

  private Condition share(Status.Route standing, Percent wanted) {
    Percent effective = Percent.of(requireNonNull(standing.effectiveShare()));
    boolean hasRun = standing.stepSince() != null;
    return new Condition(
        "share",
        hasRun && effective.equals(wanted) && route.split().share().equals(wanted),
        hasRun
            ? "The share is %s and the effective share %s (%s); both must be %s."
                .formatted(route.split().share(), effective, standing.reason(), wanted)
            : "No router has run on this store, so it knows nothing of the route's traffic.");
  }

  private Condition legacyQuiet(RouteReport lastDay, Instant firstStep, Instant now) {
    Instant last = store.counts().lastRouted(route.name(), Side.LEGACY).orElse(null);
    SideReport legacy = lastDay.sides().get(Side.LEGACY.label());
    String name = "legacy_quiet";
    if (last != null && last.plus(QUIET).isAfter(now)) {
      return new Condition(
          name,
          false,
          "Legacy was sent a message %s ago, and must get none for 24 hours. `turnout status` says why messages stay on it."
              .formatted(ReportText.duration(Duration.between(last, now))));
    }
    if (last == null && firstStep.plus(QUIET).isAfter(now)) {
      return new Condition(
          name,
          false,
          "This store knows only the last %s of the route, and legacy must be seen to get nothing for 24 hours."
              .formatted(ReportText.duration(Duration.between(firstStep, now))));
    }
    if (legacy == null) {
      return new Condition(
          name, false, "What legacy reported is unknown; `turnout compare` says why.");
    }
    if (legacy.attempts() > 0) {
      return new Condition(
          name,
          false,
          "Legacy reported %s in the last 24 hours. Does a producer write to its queue?"
              .formatted(ReportText.count(legacy.attempts(), "attempt")));
    }
    return new Condition(name, true, "Legacy received nothing in the last 24 hours.");
  }

  private Condition noDeadLetters(Side side) {
    String name = side.label() + "_dlq";
    try {
      long letters = deadLetters(side);
      return new Condition(
          name,
          letters == 0,
          "The %s side has %s.%s"
              .formatted(
                  side.label(),
                  ReportText.count(letters, "dead letter"),
                  letters == 0
                      ? ""
                      : " Replay them with `turnout dlq replay`, or delete them with `turnout dlq delete`."));
    } catch (BrokerException e) {
      return new Condition(name, false, "The dead letters are unknown: " + e.getMessage());
    }
  }

  private long deadLetters(Side side) {
    try (DeadLetterReader box = access.letterbox(side)) {
      if (box.removes()) {
        return box.size();
      }
    }
    try (DeadLetterScan letters =
        DeadLetterScan.open(route, access, store, Set.of(side), DeadLetterFilter.ALL)) {
      return letters.stream().filter(letter -> !letter.parked()).count();
    }
  }

  private String cleanup(Side staying) {
    Topology topology = route.topology();
    List<String> retries =
        topology.destinations().stream()
            .flatMap(queue -> route.broker().retryQueues(queue).stream())
            .toList();
    QueueRef kept = topology.dlqs().get(staying);
    List<String> dlqs =
        Stream.of(Side.values())
            .flatMap(side -> Stream.ofNullable(topology.dlqs().get(side)))
            .map(QueueRef::name)
            .filter(name -> kept == null || !name.equals(kept.name()))
            .distinct()
            .toList();
    return "Delete "
        + topology.destinations().stream().map(QueueRef::name).collect(Collectors.joining(", "))
        + ", and any latch beside them (turnout.latch.*, *turnout-latch* or the table turnout_latches)."
        + (retries.isEmpty()
            ? ""
            : " First see that their retry queues, where a worker made them, are empty, and delete those too: "
                + String.join(", ", retries)
                + ".")
        + (dlqs.isEmpty()
            ? ""
            : " Delete these dead-letter queues, unless another queue, such as the source, sends to them: "
                + String.join(", ", dlqs)
                + ".")
        + (kept == null ? "" : " Keep " + kept.name() + " for the consumer that stays.")
        + " Keep the reports; the store is no longer needed for this route.";
  }

  private List<String> steps() {
    Topology topology = route.topology();
    if (ending == Ending.KEEP_ROUTER) {
      return List.of(
          "Stop the legacy workers, and run this command again: a worker that stops gives back what it held.",
          "Keep the queue %s and watch its depth. A message with no key, or one that the candidate's queue refuses, still goes there."
              .formatted(topology.legacy().name()),
          route.broker().capabilities().countsEveryConsumer()
              ? "A rollback now has no consumer: the guard will alert instead."
              : "This broker does not show that legacy is gone, so an abort still rolls back. Messages then wait in that queue, and an alert says so.");
    }
    boolean back = ending == Ending.ABANDON;
    QueueRef source = topology.source();
    String stop =
        "Stop every router, or restart them without the route %s. New messages wait in %s."
            .formatted(route.name(), source.name());
    String delete = cleanup(back ? Side.LEGACY : Side.CANDIDATE);
    if (!back && route.endpoint(Side.CANDIDATE) != null) {
      return List.of(
          stop,
          "Stop the workers of legacy and the shadow.",
          "Run this command again: a worker that stops gives back what it held.",
          "Start `turnout deliver %s` with this file. It posts what is left in the candidate's queue. Go on once it logs that it now reads %s."
              .formatted(route.name(), source.name()),
          delete);
    }
    return List.of(
        stop,
        "Let %s finish its queue, then stop the workers of both sides and the shadow."
            .formatted(back ? "legacy" : "the new consumer"),
        "Run this command again: a worker that stops gives back what it held.",
        "Start %s on %s%s."
            .formatted(
                back ? "the legacy workers" : "the new consumer",
                source.name(),
                source.group() == null
                    ? ""
                    : " in the group %s, so that it goes on where the router stopped"
                        .formatted(source.group())),
        delete);
  }
}
