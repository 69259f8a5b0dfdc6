package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.app.delivery.TestEndpoint.Reply;
import dev.turnout.app.delivery.TestEndpoint.Request;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.store.Store;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeliveryTest {
  static final String KEY = "a made-up key, for this test alone";
  private static final String TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

  private final ListFixture redis = ListFixture.laravel(RedisServer.shared());
  private final DeliveredRoute test = new DeliveredRoute(redis);
  private final TestEndpoint candidate = test.candidate;
  private final TestEndpoint shadow = test.shadow;

  @AfterEach
  void stop() {
    test.close();
  }

  @Test
  void postsEachJobAsASignedEventAndActsOnTheAnswer() throws Exception {
    candidate.start().behaviour =
        request ->
            switch (request.number()) {
              case 1 -> new Reply(422, "no such order", Map.of());
              case 2 -> Reply.of(400);
              case 3 -> Reply.of(500);
              case 4 ->
                  request.attempt() == 1
                      ? new Reply(429, "", Map.of("Retry-After", "1"))
                      : new Reply(200, "OK", Map.of());
              case 5 -> new Reply(200, "{\"effects\": [", Map.of());
              case -1 ->
                  Reply.of(
                      request.header("Idempotency-Key") == null && request.attempt() == 1
                          ? 429
                          : 204);
              default ->
                  new Reply(
                      200,
                      "{\"version\": \"1.4\", \"outcome\": \"failed\",\n \"effects\": [{\"type\": \"mail\"}]}",
                      Map.of());
            };
    String secret = Base64.getEncoder().encodeToString(KEY.getBytes(UTF_8));
    test.configure(100, 0, "attempts: 3, secret: whsec_" + secret).start();
    List<TestMessage> jobs = test.route.publish(12);
    String odd =
        "{\"id\":\"ü 1%%\\n\",\"order_id\":\"\\\"é\\\"\",\"traceparent\":\"%s\"}".formatted(TRACE);
    redis.add(test.route.source, List.of(odd, "{\"order_id\":9}"));
    test.await(
        "all have ended",
        () ->
            test.attempts("candidate", "success") == 11
                && test.attempts("candidate", "failed") == 3);

    Request first = candidate.requestsFor(0).get(0);
    assertThat(first.body()).isEqualTo(jobs.get(0).body());
    Map.of(
            "Content-Type", "application/json",
            "ce-specversion", "1.0",
            "ce-source", "/turnout/orders",
            "ce-id", "m-0",
            "ce-type", "order.paid",
            "ce-partitionkey", "1000",
            "Turnout-Side", "candidate",
            "Turnout-Attempt", "1")
        .forEach((name, value) -> assertThat(first.header(name)).as(name).isEqualTo(value));
    assertThat(first.header("traceparent")).matches("00-[0-9a-f]{32}-[0-9a-f]{16}-01");
    assertThat(first.header("webhook-signature")).isEqualTo(signature(first));
    assertThat(candidate.requestsFor(-1))
        .satisfiesExactlyInAnyOrder(
            traced -> {
              assertThat(traced.header("ce-id")).isEqualTo("%C3%BC%201%25%0A");
              assertThat(traced.header("ce-partitionkey")).isEqualTo("%22%C3%A9%22");
              assertThat(traced.header("traceparent")).isEqualTo(TRACE);
            },
            nameless -> assertThat(nameless.header("Idempotency-Key")).isNull(),
            again -> assertThat(again.attempt()).isEqualTo(2));
    assertThat(candidate.requestsFor(-1).stream().map(one -> one.header("ce-id")).distinct())
        .hasSize(2);

    List<Request> limited = candidate.requestsFor(4);
    assertThat(limited.get(1).nanos() - limited.get(0).nanos()).isGreaterThan(1_000_000_000L);
    assertThat(limited.get(1).header("Idempotency-Key"))
        .isEqualTo(limited.get(0).header("Idempotency-Key"))
        .isNotEqualTo(first.header("Idempotency-Key"));

    assertThat(test.turnout.router().stop()).isZero();
    assertThat(test.deadLetters())
        .containsExactlyInAnyOrder(
            "m-1 1 HTTP 422: no such order", "m-2 1 HTTP 400", "m-3 3 HTTP 500");
    JsonNode report = test.report();
    assertThat(report.at("/sides/candidate/success").asInt()).isEqualTo(10);
    assertThat(report.at("/sides/candidate/failed").asInt()).isEqualTo(3);
    assertThat(report.at("/sides/candidate/bad_lines").asInt()).isEqualTo(1);
    assertThat(test.turnout.log()).doesNotContain(secret);
  }

  @Test
  void anOutageDeadLettersNothingAndAReloadRaisesTheConcurrency() throws Exception {
    test.configure(100, 0, "attempts: 2, concurrency: 2, timeout: 5s").start();
    test.route.publish(100);
    test.await("connections are refused", () -> test.attempts("candidate", "retry") > 6);
    assertThat(test.turnout.metric("turnout_delivery_up", "candidate")).isZero();
    test.await(
        "status says so",
        () ->
            InProcess.turnout(test.turnout.folder(), "status")
                .out()
                .contains("fail with Unreachable"));
    assertThat(InProcess.turnout(test.turnout.folder(), "check").assertExit(4).out())
        .contains("error: The candidate's url, " + candidate.url() + ", does not answer")
        .contains("warning: The shadow's url");

    candidate.behaviour = request -> Reply.of(request.number() % 2 == 0 ? 500 : 503);
    candidate.start();
    test.await("trials fail", () -> candidate.requests.size() >= 2);
    AtomicInteger most = new AtomicInteger();
    candidate.behaviour =
        request -> {
          most.accumulateAndGet(candidate.running.get(), Math::max);
          return Reply.of(204);
        };
    test.await("all are done", () -> candidate.done.size() == 100);
    assertThat(most.get()).isLessThanOrEqualTo(2);

    CountDownLatch together = new CountDownLatch(10);
    candidate.behaviour =
        request -> {
          together.countDown();
          together.await();
          return Reply.of(204);
        };
    test.configure(100, 0, "attempts: 2, concurrency: 10");
    test.await(
        "it restarts", () -> test.turnout.log().contains("delivery to the candidate has stopped"));
    test.route.publish(10);
    test.await("ten run at once", () -> test.attempts("candidate", "success") == 110);
    assertThat(test.deadLetters()).isEmpty();
  }

  @Test
  void aRetryAfterOutlastsAReloadAndTheChangeToDeliver() throws Exception {
    candidate.start().behaviour =
        request ->
            request.number() == 0
                ? new Reply(429, "", Map.of("Retry-After", "3600"))
                : Reply.of(204);
    // With one request at a time, a later job shows that the first has had its turn.
    test.configure(100, 0, "concurrency: 1").start();
    test.route.publish(2);
    test.await("the second is done", () -> candidate.done.contains(1));

    test.configure(100, 0, "concurrency: 1, attempts: 9");
    test.await(
        "it restarts", () -> test.turnout.log().contains("delivery to the candidate has stopped"));
    test.route.publish(1);
    test.await("the third is done", () -> candidate.done.contains(2));
    assertThat(candidate.requestsFor(0)).hasSize(1);

    assertThat(test.turnout.router().stop()).isZero();
    redis.publish(test.route.candidate, List.of(TestMessage.numbered(5001)));
    try (Server deliver = test.turnout.spawn("deliver")) {
      deliver.awaitThat("the fourth is done", () -> candidate.done.contains(5001));
      assertThat(deliver.stop()).isZero();
    }
    assertThat(candidate.requestsFor(0)).hasSize(1);
  }

  @Test
  void thePauseThatAnEndpointAskedForOutlastsAKill() throws Exception {
    candidate.start().behaviour = request -> new Reply(503, "", Map.of("Retry-After", "3600"));
    test.configure(100, 0, "concurrency: 1").start();
    test.route.publish(20);
    try (Store store =
        new Store(
            ConfigFile.load(
                    test.turnout.file(),
                    Files.readAllBytes(test.turnout.file()),
                    Map.of(),
                    ConfigFile.installedBrokers())
                .store())) {
      test.await(
          "five jobs' waits and the pause are stored",
          () -> store.notes().get("orders", "waits of candidate").orElse("").lines().count() == 6);
    }
    test.turnout.router().kill();
    test.turnout.start();

    test.await(
        "status says so",
        () -> InProcess.turnout(test.turnout.folder(), "status").out().contains("for a pause"));
    assertThat(candidate.requests).hasSize(5);
  }

  @Test
  void aHungEndpointHoldsUpNeitherRoutingNorARollback() throws Exception {
    candidate.start().behaviour =
        request -> {
          new CountDownLatch(1).await();
          return Reply.of(204);
        };
    test.configure(50, 0, "timeout: 1s, attempts: 1").start();
    List<TestMessage> jobs = test.route.publish(3000);
    test.route.awaitIn(TestRoute.between(50, 100, jobs), test.route.legacy);
    test.await("requests time out", () -> test.attempts("candidate", "retry") > 0);

    InProcess.turnout(test.turnout.folder(), "rollback", "orders").assertExit(0);
    test.route.awaitIn(jobs, test.route.legacy);
    assertThat(test.deadLetters()).isEmpty();

    // A router that starts under the rollback posts nothing either.
    test.turnout.router().kill();
    int posted = candidate.requests.size();
    List<TestMessage> late = List.of(TestMessage.numbered(5000));
    test.route.deliveries.published(late);
    redis.publish(test.route.candidate, late);
    test.turnout.start();
    test.route.awaitIn(late, test.route.legacy);
    assertThat(candidate.requests).hasSize(posted);
  }

  @Test
  void atShareZeroANewStorePostsNoBacklog() throws Exception {
    candidate.start();
    shadow.start();
    redis.publish(test.route.candidate, List.of(TestMessage.numbered(5000)));
    test.configure(0, 100, "attempts: 1").start();
    test.route.publish(10);
    test.await("the shadow is served", () -> shadow.done.size() == 10);
    assertThat(candidate.requests).isEmpty();
  }

  @Test
  void sendsAShadowsJobsOnlyToAnEndpointThatSaysItIsOne() throws Exception {
    shadow.start().shadowIn = Set.of();
    candidate.start().shadowIn = Set.of("OPTIONS", "POST");
    test.configure(50, 100, "attempts: 1").start();
    List<TestMessage> jobs = test.route.publish(40);
    test.await(
        "both are refused",
        () -> test.attempts("shadow", "retry") > 5 && test.attempts("candidate", "retry") > 5);
    assertThat(shadow.requests).isEmpty();
    assertThat(test.attempts("candidate", "success") + test.attempts("candidate", "failed"))
        .isZero();
    assertThat(InProcess.turnout(test.turnout.folder(), "check").assertExit(4).out())
        .contains("without the header `Turnout-Shadow: true`", "only pretend to run live jobs");

    shadow.shadowIn = Set.of("OPTIONS", "POST");
    candidate.shadowIn = Set.of();
    test.await(
        "all are done",
        () ->
            test.attempts("shadow", "success") + test.attempts("candidate", "success")
                == jobs.size());
    assertThat(shadow.requests)
        .allMatch(request -> request.header("Turnout-Side").equals("shadow"));

    // As when a live instance joins the shadow's behind one address.
    shadow.behaviour = request -> new Reply(422, "{\"rows\": 1}", Map.of());
    shadow.shadowIn = Set.of("OPTIONS");
    test.route.publish(10);
    test.await("the guard aborts", () -> test.report().get("verdict").asText().equals("abort"));
    assertThat(test.turnout.metric("turnout_delivery_up", "shadow")).isZero();
    assertThat(test.turnout.log()).contains("may have run a shadow's job for real");
  }

  @Test
  void deliverTakesOverFromTheRouter() throws Exception {
    Turnout turnout = test.configure(99, 0, "attempts: 2");
    assertThat(turnout.command("deliver").assertExit(2).err()).contains("has share 99");
    test.configure(100, 0, "attempts: 2");
    Files.writeString(
        turnout.file(),
        Files.readString(turnout.file()).replace("    share:", "    pin: [refund]\n    share:"));
    assertThat(turnout.command("deliver").assertExit(2).err()).contains("keeps some job types");
    test.configure(100, 0, "attempts: 2").start();
    test.route.publish(600);
    test.await("all are routed", () -> redis.isDrained(test.route.source));
    assertThat(turnout.command("deliver").assertExit(4).err()).contains("A router still runs");
    assertThat(turnout.router().stop()).isZero();

    test.route.publish(600);
    candidate.start();
    try (Server deliver = turnout.spawn("deliver", "orders")) {
      deliver.awaitThat("all are done", () -> candidate.done.size() == 1200);
      assertThat(turnout.isReady()).isTrue();
      deliver.awaitThat("all are counted", () -> test.attempts("candidate", "success") == 1200);

      InProcess.turnout(turnout.folder(), "rollback", "orders").assertExit(0);
      deliver.awaitThat(
          "it follows", () -> deliver.log().contains("is rolled back") && !turnout.isReady());
      test.route.publish(1);
      InProcess.turnout(turnout.folder(), "resume", "orders").assertExit(0);
      deliver.awaitThat("it goes on", () -> candidate.done.size() == 1201);
      assertThat(deliver.stop()).isZero();
    }
    test.assertEachKeyInOrder();
    assertThat(redis.isDrained(test.route.source)).isTrue();
  }

  static String signature(Request request) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(KEY.getBytes(UTF_8), "HmacSHA256"));
    String signed =
        String.join(
            ".", request.header("webhook-id"), request.header("webhook-timestamp"), request.body());
    return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
  }
}
