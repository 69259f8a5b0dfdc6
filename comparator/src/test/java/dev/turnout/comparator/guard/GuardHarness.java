package dev.turnout.comparator.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.Orders;
import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.comparator.tally.RouteComparison;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.store.tables.SideReading;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A guard on a real store, with a clock that the test moves. */
final class GuardHarness implements AutoCloseable {
  final Store store;
  RouteConfig route;
  Step step;
  Guard guard;

  volatile Instant now = Instant.parse("2027-01-01T00:00:00Z");

  /** Of the outcomes that are reported from now on. */
  final Map<Side, String> versions = new EnumMap<>(Side.class);

  int attempt;

  private final Path folder;
  private final BlockWriter blocks = new BlockWriter();
  private long budget = StepTracker.BUDGET_BYTES;
  private int numbers;

  /** {@code more} continues the route. */
  GuardHarness(Path folder, int share, String more) {
    this.folder = folder;
    store =
        new Store(
            configure(more).store(),
            Duration.ofSeconds(60),
            ((InstantSource) () -> now).withZone(ZoneOffset.UTC));
    step(share);
    restart();
  }

  Config configure(String more) {
    Config config = Orders.config(folder, more.indent(2));
    route = config.routes().get("orders");
    return config;
  }

  void step(int share) {
    step = new Step(now, new Percent(100 * share), share == 0 ? Percent.ALL : Percent.NONE);
  }

  void restart() {
    guard = new Guard(store, task -> new Thread(task).start(), budget);
  }

  void budget(long bytes) {
    budget = bytes;
    restart();
  }

  void pass(double minutes) {
    save();
    now = now.plusMillis((long) (minutes * 60_000));
  }

  void route(RoutedMessage routed) {
    blocks.message(BlockEntry.Kind.ROUTED, now.toEpochMilli(), routed);
  }

  String route(Side side, String type, String id, String key, Reason reason) {
    route(new RoutedMessage(new Job(type, id, 1, key, null), side, reason, null, null));
    return id;
  }

  void report(Side side, String id, AttemptResult result) {
    report(side, id, result, 10, "");
  }

  void report(Side side, String id, AttemptResult result, float millis, String effects) {
    report(side, id, result, millis, effects, now);
  }

  void report(
      Side side, String id, AttemptResult result, float millis, String effects, Instant ended) {
    float[] measures = {millis};
    blocks.outcome(
        side,
        new ReportedOutcome(
            result,
            ended.toEpochMilli(),
            true,
            numbers++,
            id,
            null,
            attempt,
            null,
            null,
            null,
            measures,
            new byte[0],
            effects.getBytes(UTF_8),
            versions.get(side),
            new byte[0]));
  }

  /** Messages with keys of their own, which end so, or not yet if null. */
  List<String> traffic(Side side, int messages, AttemptResult result) {
    return traffic(side, "paid", messages, result);
  }

  List<String> traffic(Side side, String type, int messages, AttemptResult result) {
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < messages; i++) {
      String id = "m" + numbers++;
      ids.add(route(side, type, id, "k" + id, Reason.BUCKET));
      if (result != null) {
        report(side, id, result);
      }
    }
    return ids;
  }

  /** The shadow's copies of messages that succeed on legacy. */
  List<String> mirrored(int messages, AttemptResult onShadow) {
    List<String> ids = traffic(Side.LEGACY, messages, AttemptResult.SUCCESS);
    for (String id : ids) {
      route(Side.SHADOW, "paid", id, "k" + id, Reason.BUCKET);
      if (onShadow != null) {
        report(Side.SHADOW, id, onShadow);
      }
    }
    return ids;
  }

  void queue(Side side, long depth, boolean attended) {
    store
        .readings()
        .add(
            "orders",
            List.of(
                new SideReading(
                    side, SideReading.Subject.QUEUE, now, depth, null, null, null, attended)));
  }

  void save() {
    store.evidence().append("orders", blocks.drain(), List.of());
  }

  Judgement judge() {
    save();
    return guard.judge(route, step, now);
  }

  RouteReport report() {
    save();
    EvidenceSpan span =
        new EvidenceSpan(step.since().toEpochMilli(), now.toEpochMilli(), now.toEpochMilli(), true);
    try (RouteComparison comparison =
        new RouteComparison(store, route, span, false, ComparisonProgress.UNWATCHED)) {
      return comparison.report(ZoneOffset.UTC);
    }
  }

  /** A message of that key, which ends so after 10 ms. */
  String run(Side side, String key, AttemptResult result) {
    String id = route(side, "paid", "m" + numbers++, key, Reason.BUCKET);
    report(side, id, result);
    return id;
  }

  void deadLetters(Side side, long arrivals) {
    SideReading reading =
        new SideReading(
            side, SideReading.Subject.DLQ, now, arrivals, null, now.minusSeconds(2), null);
    store.readings().add("orders", List.of(reading));
  }

  Check check(String name) {
    return Orders.check(judge().checks(), name);
  }

  @Override
  public void close() {
    store.close();
  }
}
