package dev.turnout.bench.sqs;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.sqs.ElasticMq;
import dev.turnout.testkit.sqs.SqsFixture;
import java.time.Duration;

/** Turnout beside the usual SDK loop, on ElasticMQ with 50 ms added to each round trip. */
public final class Bench {
  private static final String TURNOUT = "Turnout";
  private static final String LOOP = "AWS SDK, 16 threads";

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          try (ElasticMq server = new ElasticMq(Server.java())) {
            SqsFixture sqs = new SqsFixture(server, false, Duration.ofMillis(50));
            if (harness.wants("backlog")) {
              backlog(harness, sqs);
            }
            if (harness.wants("idle")) {
              harness.atMost(
                  "Receives in the minute after a backlog", new SqsTrial(sqs).idleReceives(), 10);
            }
          }
        });
  }

  private static void backlog(Harness harness, SqsFixture sqs) throws Exception {
    int count = harness.scaled(20_000);
    Medians medians =
        harness.measure(
            "SQS, 50 ms a round trip, %,d messages of 1 KiB".formatted(count),
            new Harness.Contender(LOOP, () -> new SqsTrial(sqs).drain(count, SqsTrial::startLoop)),
            new Harness.Contender(
                TURNOUT, () -> new SqsTrial(sqs).drain(count, SqsTrial::startTurnout)));
    harness.atLeast(
        "Turnout / the 16-thread loop", medians.ratio(TURNOUT, LOOP, TrialFigures.RATE), 2);
    harness.atMost("API calls per message", medians.highest(TURNOUT, SqsTrial.CALLS), 0.35);
  }
}
