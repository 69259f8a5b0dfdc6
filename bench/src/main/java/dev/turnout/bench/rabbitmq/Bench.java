package dev.turnout.bench.rabbitmq;

import static dev.turnout.bench.TrialFigures.WARM_RATE;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.Orders;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.util.List;

/** Turnout on RabbitMQ, beside a raw client loop, the Vert.x wrapper and Shovel. */
public final class Bench {
  private static final String TURNOUT = "Turnout";
  private static final String RAW = "raw loop";
  private static final String WRAPPER = "Vert.x wrapper";
  private static final String SHOVEL = "Shovel";
  private static final int MOST_MEGABYTES = 300;

  private final Harness harness;
  private final RabbitServer server;

  private Bench(Harness harness, RabbitServer server) {
    this.harness = harness;
    this.server = server;
  }

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          List<String> plugins = List.of("rabbitmq_shovel", "rabbitmq_consistent_hash_exchange");
          try (RabbitServer server = new RabbitServer(plugins, "")) {
            new Bench(harness, server).run();
          }
        });
  }

  private void run() throws Exception {
    for (String type : List.of("classic", "quorum")) {
      if (harness.wants(type)) {
        throughput(type);
      }
    }
    RabbitFixture rabbit = new RabbitFixture(server, "classic");
    if (harness.wants("latency")) {
      latency(rabbit);
    }
    if (harness.wants("shadow")) {
      mirror("shadow", new RabbitDrain(server, rabbit, harness.scaled(100_000), Orders.BYTES));
    }
    if (harness.wants("large")) {
      mirror("large", new RabbitDrain(server, rabbit, harness.scaled(1000), 1 << 20));
    }
  }

  private void throughput(String type) throws Exception {
    RabbitFixture rabbit = new RabbitFixture(server, type);
    RabbitDrain drain = new RabbitDrain(server, rabbit, harness.scaled(500_000), Orders.BYTES);
    Medians medians =
        harness.measure(
            type,
            new Contender(RAW, () -> drain.by(() -> Router.peer(RabbitRawLoop.class, server))),
            new Contender(TURNOUT, () -> drain.by(() -> Router.turnout(server, 0))),
            new Contender(WRAPPER, () -> drain.by(() -> Router.peer(VertxWrapper.class, server))),
            new Contender(SHOVEL, () -> drain.by(() -> Router.shovel(server, rabbit))));
    harness.atLeast(type + ": rate / raw loop", medians.ratio(TURNOUT, RAW, WARM_RATE), 0.95);
    harness.atLeast(
        type + ": rate / Vert.x wrapper", medians.ratio(TURNOUT, WRAPPER, WARM_RATE), 2);
    harness.atLeast(type + ": rate / Shovel", medians.ratio(TURNOUT, SHOVEL, WARM_RATE), 1);
    memory(type, medians);
  }

  private void latency(RabbitFixture rabbit) throws Exception {
    Latency latency = new Latency(rabbit, harness.scaled(10_000), harness.scaled(10_000));
    Medians medians =
        harness.measure(
            "latency at 1,000 msg/s",
            new Contender(
                RAW, () -> latency.through(() -> Router.peer(RabbitRawLoop.class, server))),
            new Contender(TURNOUT, () -> latency.through(() -> Router.turnout(server, 0))));
    harness.atMost("latency: p99 / raw loop", medians.ratio(TURNOUT, RAW, Latency.P99), 2);
  }

  private void mirror(String name, RabbitDrain drain) throws Exception {
    String title = "%s: mirror 100, %d KiB".formatted(name, drain.bodyBytes() >> 10);
    Medians medians = harness.measure(title, new Contender(TURNOUT, drain::mirrored));
    harness.atMost(name + ": copies skipped", medians.highest(TURNOUT, RabbitDrain.SKIPPED), 0);
    memory(name, medians);
  }

  private void memory(String name, Medians medians) {
    harness.atMost(
        name + ": resident MB", medians.highest(TURNOUT, RabbitDrain.PEAK), MOST_MEGABYTES);
  }
}
