package dev.turnout.testkit;

import static dev.turnout.testkit.TestRoute.between;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What Turnout promises on every broker, checked on a router process and a real server. */
public abstract class BrokerContract {
  private static final String ABORT = "abort: {error_rate: 2%, every: 500ms}";

  /** The same fixture on every call. */
  protected abstract BrokerFixture broker();

  @Test
  void splitsMirrorsReloadsAbortsReclaimsAndReplays() {
    try (TestRoute route = TestRoute.steady(broker())) {
      Turnout turnout = route.configure(30, 20);
      turnout.command("check").assertExit(0);
      turnout.start();
      List<TestMessage> split = route.publish(500);
      route.awaitAll();
      route.awaitIn(between(80, 100, split), route.shadow);
      assertSame(route, route.candidate, between(0, 30, split));
      assertSame(route, route.legacy, between(30, 100, split));

      route.configure(30, 0, ABORT).awaitSplit(30, 0);
      // The split changes before its step is stored, and earlier outcomes are not of that step.
      turnout
          .router()
          .awaitThat("the step has begun", () -> turnout.log().contains("share 30, mirror 0:"));
      List<TestMessage> backlog = route.publish(200);
      route.awaitIn(between(30, 100, backlog), route.legacy);
      route.report("legacy", "success", between(30, 100, backlog));
      route.report("candidate", "failed", between(0, 30, split));
      turnout.awaitSplit(0, 0);
      route.awaitIn(backlog, route.legacy);
      route.awaitIn(route.publish(100), route.legacy);

      List<TestMessage> dead = between(0, 30, split).subList(0, 3);
      broker().publish(route.candidateDlq, dead);
      turnout
          .router()
          .awaitThat(
              "the dead letters are seen", () -> turnout.metric("turnout_dlq_arrivals_total") == 3);
      assertThat(turnout.router().stop()).isZero();
      route.collect(route.shadow);
      assertSame(route, route.shadow, between(80, 100, split));
      assertThat(route.deliveries.duplicates(route.legacy, route.candidate)).isZero();
      JsonNode status = route.status();
      int reclaimed = between(0, 30, backlog).size();
      int candidate = between(0, 30, split).size() + reclaimed;
      assertThat(status.path("latched").asBoolean()).isTrue();
      assertThat(status.at("/reasons/reclaimed").asInt()).isEqualTo(reclaimed);
      assertThat(status.at("/routed/candidate").asInt()).isEqualTo(candidate);
      assertThat(status.at("/routed/legacy").asInt()).isEqualTo(800 - candidate);
      assertThat(status.at("/routed/shadow").asInt()).isEqualTo(between(80, 100, split).size());

      for (int sent : new int[] {3, 0}) {
        JsonNode replay =
            turnout.command("dlq", "replay", "orders", "--yes", "--json").assertExit(0).json();
        assertThat(replay.path("sent").asInt()).isEqualTo(sent);
      }
      route.awaitIn(dead, route.legacy);
    }
  }

  @Test
  void losesNothingWhenKilledMidStream() {
    try (TestRoute route = new TestRoute(broker())) {
      Turnout turnout = route.configure(30, 0);
      for (int round = 0; round < 2; round++) {
        midStream(route, () -> turnout.router().kill());
      }
      turnout.start();
      assertKeptPromises(route);
    }
  }

  @Test
  void repeatsNothingWhenStoppedMidStream() {
    try (TestRoute route = TestRoute.steady(broker())) {
      Turnout turnout = route.configure(30, 0);
      midStream(route, () -> assertThat(turnout.router().stop()).isZero());
      turnout.start();
      assertKeptPromises(route);
      assertThat(route.deliveries.duplicates(route.legacy, route.candidate)).isZero();
    }
  }

  @Test
  void losesNothingWhenTheBrokerRestarts() {
    try (TestRoute route = new TestRoute(broker())) {
      // With no candidate traffic to refuse, a message on the candidate would be a fault.
      Turnout turnout = route.configure(0, 0).start();
      route.publish(broker().backlog());
      turnout
          .router()
          .awaitThat("routing has begun", () -> turnout.metric("turnout_routed_total") > 0);
      broker().restart();
      route.publish(200);
      route.awaitAll();
      assertThat(route.deliveries.in(route.candidate)).isEmpty();
      assertDuplicatesAndOrder(route);
    }
  }

  @TestFactory
  Stream<DynamicTest> losesNothingWhileADestinationIsOut() {
    assertThat(broker().outages()).isNotEmpty();
    return broker().outages().stream()
        .map(
            outage ->
                dynamicTest(
                    outage.name(),
                    () -> {
                      try (TestRoute route = new TestRoute(broker())) {
                        route.configure(30, 100, "alerts: {source_age: 2s}").start();
                        outage.begin().accept(route.shadow);
                        assertLiveTrafficIgnoresTheShadow(route);
                        assertCandidateOutageLosesNothing(route, outage);
                        assertLegacyOutageHolds(route, outage);
                        assertDuplicatesAndOrder(route);
                      }
                    }));
  }

  private void assertLiveTrafficIgnoresTheShadow(TestRoute route) {
    List<TestMessage> samples = route.publish(200);
    route.awaitAll();
    assertSame(route, route.legacy, between(30, 100, samples));
    assertThat(route.turnout.metric("turnout_routed_total", "side=\"shadow\"")).isZero();
  }

  private void assertCandidateOutageLosesNothing(TestRoute route, BrokerFixture.Outage outage) {
    outage.begin().accept(route.candidate);
    double failures = failedSends(route, "candidate");
    List<TestMessage> samples = route.publish(200);
    boolean fallsBack = outage.refuses() && !broker().ordered();
    if (fallsBack) {
      route.awaitIn(samples, route.legacy);
      route
          .turnout
          .router()
          .awaitThat(
              "the fallbacks are counted",
              () ->
                  route.turnout.metric("turnout_routed_total", "reason=\"fallback\"")
                      == between(0, 30, samples).size());
    } else {
      awaitHeld(route, "candidate", failures);
    }
    outage.end().accept(route.candidate);
    route.awaitAll();
    if (broker().ordered()) {
      assertThat(between(0, 30, route.deliveries.in(route.legacy))).isEmpty();
    }
  }

  private void assertLegacyOutageHolds(TestRoute route, BrokerFixture.Outage outage) {
    outage.begin().accept(route.legacy);
    double failures = failedSends(route, "legacy");
    route.publish(200);
    awaitHeld(route, "legacy", failures);
    route
        .turnout
        .router()
        .awaitThat(
            "the source shows a wait",
            () -> route.turnout.metric("turnout_queue_age_seconds", "side=\"source\"") > 0);
    outage.end().accept(route.legacy);
    route.awaitAll();
    assertThat(between(30, 100, route.deliveries.in(route.candidate))).isEmpty();
  }

  private static void awaitHeld(TestRoute route, String side, double failuresBefore) {
    route
        .turnout
        .router()
        .awaitThat(
            "the router has met the outage",
            () -> failedSends(route, side) > failuresBefore || !route.turnout.isReady());
  }

  private static double failedSends(TestRoute route, String side) {
    return route.turnout.metric("turnout_failed_sends_total", "side=\"" + side + "\"");
  }

  /** Starts a router on a backlog that keeps growing, and interrupts it once it is moving that. */
  private void midStream(TestRoute route, Runnable interruption) {
    int backlog = broker().backlog();
    route.publish(backlog);
    route.turnout.start();
    AtomicBoolean interrupted = new AtomicBoolean();
    CompletableFuture<Void> producer =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 0; round < 40 && !interrupted.get(); round++) {
                route.publish(backlog / 20);
              }
            });
    try {
      route
          .turnout
          .router()
          .awaitThat("routing has begun", () -> route.turnout.metric("turnout_routed_total") > 0);
      interruption.run();
    } finally {
      interrupted.set(true);
      producer.join();
    }
  }

  private void assertKeptPromises(TestRoute route) {
    route.awaitAll();
    assertThat(between(30, 100, route.deliveries.in(route.candidate))).isEmpty();
    assertThat(between(0, 30, route.deliveries.in(route.legacy))).isEmpty();
    assertDuplicatesAndOrder(route);
  }

  private void assertDuplicatesAndOrder(TestRoute route) {
    if (broker().exactlyOnce()) {
      assertThat(route.deliveries.duplicates(route.legacy, route.candidate))
          .as("duplicates")
          .isZero();
    }
    if (broker().ordered()) {
      assertThat(route.deliveries.orderBreaks(route.legacy)).isEmpty();
      assertThat(route.deliveries.orderBreaks(route.candidate)).isEmpty();
    }
  }

  private static void assertSame(TestRoute route, String queue, List<TestMessage> expected) {
    assertThat(route.deliveries.in(queue)).as(queue).containsExactlyInAnyOrderElementsOf(expected);
  }
}
