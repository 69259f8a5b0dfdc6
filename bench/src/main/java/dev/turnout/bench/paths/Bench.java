package dev.turnout.bench.paths;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.OperatorLatency;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestBroker;

/** Every way that messages move, on every broker, at two sizes; and many routes in one process. */
public final class Bench {
  private static final String SMALL = "small";
  private static final String LARGE = "ten times as many";
  private static final int ROUTES = 100;

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          for (TestBroker broker : TestBroker.values()) {
            for (String layout : broker.layouts) {
              String name = broker.label() + "-" + layout;
              if (harness.wants(name)) {
                journeys(harness, name, broker.fixture(layout));
              }
            }
            if (harness.wants(broker.label() + "-routes")) {
              routes(harness, broker);
            }
          }
        });
  }

  private static void journeys(Harness harness, String name, BrokerFixture broker)
      throws Exception {
    int messages = harness.scaled(broker.backlog());
    Medians medians =
        harness.measure(
            name + ", from " + messages + " messages",
            new Contender(SMALL, () -> MessagePaths.of(broker, messages)),
            new Contender(LARGE, () -> MessagePaths.of(broker, 10 * messages)));
    harness.atLeast(
        name + ": least rate at ten times the size / small",
        MessagePaths.RATES.stream()
            .mapToDouble(rate -> medians.ratio(LARGE, SMALL, rate))
            .min()
            .orElseThrow(),
        1);
    harness.atMost(name + ": copies skipped", medians.highest(LARGE, MessagePaths.SKIPPED), 0);
  }

  private static void routes(Harness harness, TestBroker broker) throws Exception {
    BrokerFixture fixture = broker.fixture(broker.layouts.get(0));
    int each = harness.scaled(1000);
    Medians medians =
        harness.measure(
            "%s, %d routes with %d messages each".formatted(broker.label(), ROUTES, each),
            new Contender("Turnout", () -> ManyRoutes.of(fixture, ROUTES, each)));
    harness.atMost(
        broker.label() + ": `status` on 100 routes, s",
        medians.of("Turnout", OperatorLatency.STATUS),
        1);
  }
}
