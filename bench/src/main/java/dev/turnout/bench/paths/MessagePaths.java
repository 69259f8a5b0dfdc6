package dev.turnout.bench.paths;

import dev.turnout.bench.OperatorLatency;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import java.util.List;
import java.util.function.DoubleSupplier;

/** A backlog that is mirrored, one that is split and reclaimed, and dead letters replayed. */
final class MessagePaths {
  private static final String SHADOW = "shadow msg/s";
  private static final String SPLIT = "split msg/s";
  private static final String RECLAIM = "reclaim msg/s";
  private static final String REPLAY = "replay msg/s";
  static final List<String> RATES = List.of(SHADOW, SPLIT, RECLAIM, REPLAY);
  static final String SKIPPED = "copies skipped";

  private static final int SHARE = 50;

  private final TestRoute route;
  private final BrokerFixture broker;
  private final int messages;
  private final TrialFigures reading = new TrialFigures();

  private MessagePaths(TestRoute route, BrokerFixture broker, int messages) {
    this.route = route;
    this.broker = broker;
    this.messages = messages;
  }

  static TrialFigures of(BrokerFixture broker, int messages) {
    try (TestRoute route = new TestRoute(broker)) {
      route.turnout.through(Processes.launcher());
      MessagePaths journey = new MessagePaths(route, broker, messages);
      journey.splitAndReclaim();
      journey.mirror();
      journey.replay();
      return journey.reading;
    }
  }

  private void splitAndReclaim() {
    List<TestMessage> samples = publish(route.source, 0);
    Turnout turnout = route.turnout;
    route.configure(SHARE, 0);
    reading.with(
        SPLIT, Counters.rate(turnout::start, messages, () -> turnout.metric(Counters.ROUTED)));
    reading.with(
        RECLAIM,
        Counters.rate(
            () -> route.configure(0, 0),
            TestRoute.between(0, SHARE, samples).size(),
            () -> turnout.metric(Counters.ROUTED, "reason=\"reclaimed\"")));
    turnout.router().stop();
    route.awaitIn(samples, route.legacy);
  }

  private void mirror() {
    List<TestMessage> samples = publish(route.source, messages);
    String yaml = route.yaml(0, 100).replace("shadow: {", "shadow: {max_depth: 10000000, ");
    Turnout turnout = route.turnout.configure(yaml);
    DoubleSupplier skipped = () -> turnout.metric("turnout_skipped_copies_total");
    reading
        .with(
            SHADOW,
            Counters.rate(
                turnout::start,
                messages,
                () -> turnout.metric(Counters.ROUTED, "side=\"shadow\"") + skipped.getAsDouble()))
        .with(SKIPPED, skipped.getAsDouble());
    turnout.router().stop();
    route.awaitIn(samples, route.legacy);
  }

  private void replay() {
    List<TestMessage> letters = publish(route.candidateDlq, 2 * messages);
    reading.with(REPLAY, rateOf("dlq", "replay", TestRoute.NAME, "--yes", "--rate", "100000000"));
    route.awaitIn(letters, route.legacy);
  }

  private double rateOf(String... command) {
    return messages / OperatorLatency.seconds(() -> route.turnout.command(command).assertExit(0));
  }

  private List<TestMessage> publish(String queue, int first) {
    List<TestMessage> samples = Counters.skewed(first, messages);
    route.deliveries.published(samples);
    broker.publish(queue, samples);
    return samples;
  }
}
