package dev.turnout.app.demo;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.RouteConnections;
import dev.turnout.app.run.TurnoutService;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.Topology;
import dev.turnout.capture.install.CaptureInstaller;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.report.Report;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.edit.ConfigEditor;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.Status;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.DeadLetterReplay;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.state.Actor;
import dev.turnout.rollout.state.Latch;
import dev.turnout.router.RouteStatus;
import dev.turnout.shadowwriter.files.OutcomeFiles;
import dev.turnout.store.Store;
import dev.turnout.store.tables.CountTable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The running parts of the demo: a real router, a producer, the workers and their service. */
final class DemoSystem implements AutoCloseable {
  static final String ROUTE = "orders";

  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final DemoFolder folder;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Map<Side, DemoWorker> workers = new EnumMap<>(Side.class);

  private final RouteConnections connections;
  private final Store store;
  private final DemoDatabase shop;
  private final DemoPayments payments;
  private final TurnoutService router;
  private final DemoProducer producer;

  DemoSystem(DemoFolder folder, int ordersPerSecond)
      throws IOException, SQLException, InterruptedException {
    this.folder = folder;
    Config config = ConfigFile.load(folder.file(), folder.environment());
    RouteConfig route = requireNonNull(config.routes().get(ROUTE));
    Topology topology = route.topology();
    connections = open(new RouteConnections(route));
    Broker broker = connections.broker();
    topology.all().forEach(broker::create);
    store = open(new Store(config.store()));
    shop = open(new DemoDatabase(folder.path()));
    try (CaptureInstaller installer =
        CaptureInstaller.applying(ROUTE, requireNonNull(route.capture()))) {
      installer.install();
    }
    payments = open(new DemoPayments());
    router = open(TurnoutService.start(folder.file(), folder.environment()));
    producer = open(new DemoProducer(broker.sink(topology.source()), ordersPerSecond));
    for (Side side : Side.values()) {
      workers.put(side, open(new DemoWorker(folder, topology, side, payments.charges())));
    }
    awaitThat("the router consumes", router::isReady);
    connections.sampler(store).sample();
  }

  /**
   * Sends a burst to a candidate that is being redeployed, and lets it fail some before it dies.
   */
  void crashCandidate(int orders, Invoicing release, int after) throws InterruptedException {
    DemoWorker worker = worker(Side.CANDIDATE);
    worker.close();
    producer.produce(orders);
    awaitThat("the router has sent them", () -> isAllRouted(totals()));
    // Wait for legacy, since its unfinished messages might still fail and so prevent an abort.
    awaitThat(
        "legacy has done its part",
        () -> worker(Side.LEGACY).finished() >= totals().routed(Side.LEGACY));
    long before = worker.finished();
    worker.deploy(release);
    worker.start();
    awaitThat(
        "the new release has run",
        () -> worker.finished() >= before + after || status().latch() != null);
    worker.close();
  }

  Latch awaitRollback() throws InterruptedException {
    awaitThat("the guard rolls back", () -> status().latch() != null);
    return requireNonNull(status().latch());
  }

  /** Waits for the reclaim, and returns how many messages it moved. */
  long awaitReclaim() throws InterruptedException {
    awaitThat("legacy has done the candidate's backlog", this::isIdle);
    long left = totals().routed(Side.CANDIDATE) - worker(Side.CANDIDATE).finished();
    awaitThat("the reclaim is counted", () -> reclaimed() >= left);
    awaitShare(Percent.NONE);
    return reclaimed();
  }

  private CountTable.Totals totals() {
    return store.counts().of(ROUTE);
  }

  private long reclaimed() {
    return status().reasons().getOrDefault(Reason.RECLAIMED.label(), 0L);
  }

  private Status.Route status() {
    return requireNonNull(Status.of(List.of(route()), store).routes().get(ROUTE));
  }

  RouteConfig route() {
    return requireNonNull(router.config().routes().get(ROUTE));
  }

  void deploy(Side side, Invoicing code) {
    worker(side).deploy(code);
  }

  /** Edits the file, and waits until the router follows. */
  void setShare(int percent) throws InterruptedException {
    Percent share = Percent.parse(Integer.toString(percent));
    ConfigEditor.set(folder.file(), ROUTE, "share", share);
    awaitShare(share);
  }

  private void awaitShare(Percent share) throws InterruptedException {
    awaitThat(
        "the share is " + share,
        () ->
            status().routers().stream()
                .anyMatch(
                    one ->
                        Percent.of(one.effectiveShare()).equals(share)
                            && one.state().equals(RouteStatus.State.CONSUMING.label())));
  }

  /** Produces orders, waits until every worker is done, and says how many the router sent where. */
  Map<Side, Long> sell(int orders) throws InterruptedException {
    CountTable.Totals before = totals();
    producer.produce(orders);
    awaitThat("the workers finish", this::isIdle);
    CountTable.Totals after = totals();
    Map<Side, Long> routed = new EnumMap<>(Side.class);
    workers.keySet().forEach(side -> routed.put(side, after.routed(side) - before.routed(side)));
    return routed;
  }

  private boolean isAllRouted(CountTable.Totals totals) {
    return totals.routed(Side.LEGACY) + totals.routed(Side.CANDIDATE) >= producer.produced().size();
  }

  private boolean isIdle() {
    CountTable.Totals totals = totals();
    long skipped = totals.skipped().values().stream().mapToLong(Long::longValue).sum();
    return isAllRouted(totals)
        && totals.routed(Side.SHADOW) + skipped >= totals.routed(Side.LEGACY)
        && worker(Side.SHADOW).finished() >= totals.routed(Side.SHADOW)
        // Together, since a rollback moves the candidate's waiting orders to legacy.
        && worker(Side.LEGACY).finished() + worker(Side.CANDIDATE).finished()
            >= producer.produced().size();
  }

  /** What {@code turnout compare --since} would say now. */
  Report compare(Instant since) {
    Config config = router.config();
    new OutcomeFiles(store, config).read(route());
    connections.sampler(store).sample();
    return new ReportGenerator(config, store).report(List.of(ROUTE), Period.since(since), true);
  }

  DemoPayments payments() {
    return payments;
  }

  Set<Long> produced() {
    return producer.produced();
  }

  Set<Long> invoiced() throws SQLException {
    return shop.invoiced();
  }

  /** Sends the candidate's dead letters to legacy, waits for it, and says how many they were. */
  long replayDeadLetters() throws InterruptedException {
    Set<Side> from = Set.of(Side.CANDIDATE);
    long before = worker(Side.LEGACY).finished();
    try (DeadLetterScan letters =
        DeadLetterScan.open(
            route(),
            connections,
            store,
            from,
            DeadLetterFilter.ALL,
            DeadLetterScan.Purpose.REMOVE)) {
      DeadLetterReplay.Summary summary =
          new DeadLetterReplay(route(), connections.broker(), store, from, Side.LEGACY)
              .run(letters, Long.MAX_VALUE, 1000, Actor.atCommandLine(null), () -> {});
      if (summary.stopped() != null) {
        throw new CommandFailure("The replay stopped: " + summary.stopped());
      }
      awaitThat(
          "legacy has done them", () -> worker(Side.LEGACY).finished() >= before + summary.sent());
      return summary.sent();
    }
  }

  private DemoWorker worker(Side side) {
    return requireNonNull(workers.get(side));
  }

  private void awaitThat(String what, BooleanSupplier condition) throws InterruptedException {
    Stopwatch waiting = Stopwatch.started();
    while (!condition.getAsBoolean()) {
      RouteStatus status = requireNonNull(router.statuses().get(ROUTE));
      if (status.state() == RouteStatus.State.BLOCKED || waiting.isOver(TIMEOUT)) {
        throw new CommandFailure(
            "The demo gave up waiting until %s. %s"
                .formatted(what, Objects.toString(status.problem(), "")));
      }
      Thread.sleep(50);
    }
  }

  private <T extends AutoCloseable> T open(T part) {
    opened.push(part);
    return part;
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable part : opened) {
      part.close();
    }
  }
}
