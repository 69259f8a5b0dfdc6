package dev.turnout.bench.kafka;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.bench.kafka.Workload.KeyPlace;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.kafka.KafkaServer;
import dev.turnout.testkit.kafka.KafkaTopics;

/** Turnout, exactly-once with its ledger on, against other ways to split a Kafka topic. */
public final class Bench {
  private static final String TURNOUT = "Turnout, exactly-once";
  private static final String TUNED = "Kafka Streams, exactly-once, tuned";
  private static final String DEFAULTS = "Kafka Streams, exactly-once, defaults";

  private final Harness harness;
  private final KafkaServer server;
  private final KafkaTopics topics;

  private Bench(Harness harness, KafkaServer server, KafkaTopics topics) {
    this.harness = harness;
    this.server = server;
    this.topics = topics;
  }

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          try (KafkaServer server = new KafkaServer(Server.java().subList(0, 1), "", "");
              KafkaTopics topics = new KafkaTopics(server.address())) {
            new Bench(harness, server, topics).run();
          }
        });
  }

  private void run() throws Exception {
    // So that no contender pays for the broker's own warm-up.
    try (KafkaDrain drain = drain(1024, KeyPlace.THIRD_FIELD, 500_000)) {
      drain.by(job -> streams(job, "defaults"));
    }
    if (harness.wants("peers")) {
      peers();
    }
    shape("100b-key", 100, KeyPlace.RECORD_KEY, 10_000_000);
    shape("100b-deep", 100, KeyPlace.DEEP, 10_000_000);
    shape("1k-key", 1024, KeyPlace.RECORD_KEY, 5_000_000);
    shape("1k-deep", 1024, KeyPlace.DEEP, 5_000_000);
    shape("100k-key", 102_400, KeyPlace.RECORD_KEY, 50_000);
    shape("100k-deep", 102_400, KeyPlace.DEEP, 50_000);
  }

  private void peers() throws Exception {
    try (KafkaDrain drain = drain(1024, KeyPlace.THIRD_FIELD, 5_000_000)) {
      Medians medians =
          harness.measure(
              "Kafka, 1 KiB",
              new Contender(TURNOUT, () -> drain.by(Bench::turnout)),
              new Contender(TUNED, () -> drain.by(job -> streams(job, "tuned"))),
              new Contender(DEFAULTS, () -> drain.by(job -> streams(job, "defaults"))),
              new Contender(
                  "Raw loop, at-least-once",
                  () -> drain.by(job -> Processes.peer(KafkaRawLoop.class, job.words()))),
              new Contender(
                  "Camel, at-least-once",
                  () -> drain.by(job -> Processes.peer(CamelPeer.class, job.words()))));
      harness.atLeast(
          "Turnout / Streams with defaults",
          medians.ratio(TURNOUT, DEFAULTS, TrialFigures.WARM_RATE),
          2);
      harness.atLeast(
          "Turnout / tuned Streams", medians.ratio(TURNOUT, TUNED, TrialFigures.WARM_RATE), 1.2);
    }
  }

  private void shape(String name, int bytes, KeyPlace place, int count) throws Exception {
    if (harness.wants(name)) {
      try (KafkaDrain drain = drain(bytes, place, count)) {
        Medians medians =
            harness.measure(
                "Kafka, " + name,
                new Contender(TURNOUT, () -> drain.by(Bench::turnout)),
                new Contender(TUNED, () -> drain.by(job -> streams(job, "tuned"))));
        harness.atLeast(
            name + ": Turnout / tuned Streams",
            medians.ratio(TURNOUT, TUNED, TrialFigures.WARM_RATE),
            1.2);
      }
    }
  }

  private KafkaDrain drain(int bytes, KeyPlace place, int count) {
    return new KafkaDrain(server, topics, new Workload(bytes, place, harness.scaled(count)));
  }

  private static Server streams(Assignment job, String settings) {
    return Processes.peer(
        StreamsPeer.class, job.words(Scratch.folder("streams").toString(), settings));
  }

  private static Server turnout(Assignment job) {
    return Processes.turnout(
        new Turnout()
            .configure(
                """
                routes:
                  %s:
                    broker: kafka://%s
                    source: {queue: %s, group: %s, start: earliest}
                    legacy: {queue: %s, group: legacy}
                    candidate: {queue: %s, group: candidate}
                    key: %s
                    share: %d
                """
                    .formatted(
                        Orders.ROUTE,
                        job.address(),
                        job.source(),
                        job.group(),
                        job.legacy(),
                        job.candidate(),
                        job.place().setting,
                        Orders.SHARE)));
  }
}
