package dev.turnout.brokers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Reclaim, dead letters and workers' claims, on every layout. */
@ParameterizedClass
@EnumSource(RedisConvention.class)
class RolloutTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final RedisTestRoute route;
  private final QueueRef dlq;

  RolloutTest(RedisConvention convention) {
    route = new RedisTestRoute(convention);
    dlq = QueueRef.named(route.source.name() + ".dlq");
  }

  @AfterEach
  void close() {
    route.close();
  }

  private Intake worker(Duration lease) {
    return route.worker(dlq, lease);
  }

  private static List<String> bodies(List<Claim> claims) {
    return RedisTestRoute.bodies(claims.stream().map(Claim::message).toList());
  }

  private QueueState candidate() {
    return route.broker.probe(route.candidate);
  }

  @Test
  void reclaimsAllButWhatAWorkerHolds() {
    route.add(route.candidate, "a", "b", "c", "d", "e");
    try (Intake living = worker(HOUR);
        Intake dead = worker(Duration.ofMillis(1))) {
      List<Claim> held = living.take(2, Waits.LIMIT);
      living.settle(List.of(new Settlement.Retry(held.get(1), Duration.ZERO)));
      Waits.forThat("the retry is due").until(() -> candidate().ready() == 4);
      Claim expired = dead.take(1, Waits.LIMIT).get(0);
      Waits.forThat("its lease ends").until(() -> expired.isLost() && candidate().ready() == 4);

      assertThat(route.reclaim()).containsExactly("b", "c", "d", "e");
      assertThat(candidate().total()).isEqualTo(1);
      assertThat(route.broker.drained(route.candidate).getAsBoolean()).isFalse();
      assertThat(living.take(5, Duration.ZERO)).isEmpty();

      living.settle(List.of(new Settlement.Finish(held.get(0))));
    }
    assertThat(route.broker.drained(route.candidate).getAsBoolean()).isTrue();
    assertThat(route.consume(route.legacy)).containsExactly("b", "c", "d", "e");
    assertThat(route.redis.texts("KEYS", route.key(route.candidate) + "*turnout*")).isEmpty();
  }

  @Test
  void aRetryIsSeenAndReachesLegacyNoSoonerThanItIsDue() {
    route.add(route.candidate, "a", "b");
    try (Intake worker = worker(HOUR)) {
      List<Claim> claims = worker.take(2, Waits.LIMIT);
      worker.settle(
          List.of(
              new Settlement.Retry(claims.get(0), Duration.ofMillis(300)),
              new Settlement.Retry(claims.get(1), HOUR)));
    }
    assertThat(candidate().total()).isEqualTo(2);

    List<String> ran = new ArrayList<>();
    Waits.forThat("the first is due on legacy")
        .until(
            () -> {
              route.reclaim();
              return ran.addAll(route.consume(route.legacy));
            });

    assertThat(ran).containsExactly("a");
    boolean legacyCanWait =
        Set.of(RedisConvention.LARAVEL, RedisConvention.SYMFONY, RedisConvention.SORTED_SET)
            .contains(route.settings.convention());
    assertThat(route.broker.probe(legacyCanWait ? route.legacy : route.candidate).delayed())
        .isEqualTo(1);
    assertThat(candidate().isEmpty()).isEqualTo(legacyCanWait);
  }

  @Test
  void reclaimLeavesWhatAWorkerTakesAfterTheLookAndLosesNothingWhenItDies() {
    route.add(route.candidate, "a", "b", "c");
    try (Source dying = route.broker.backlog(route.candidate)) {
      assertThat(RedisTestRoute.next(dying).messages()).hasSize(3);
    }
    try (Source backlog = route.broker.backlog(route.candidate);
        Intake worker = worker(HOUR)) {
      Batch batch = RedisTestRoute.next(backlog);
      assertThat(bodies(worker.take(1, Waits.LIMIT))).containsExactly("a");
      assertThat(RedisTestRoute.sendAll(batch, route.legacy))
          .hasExactlyElementsOfTypes(
              SendResult.Gone.class, SendResult.Confirmed.class, SendResult.Confirmed.class);
    }
    assertThat(route.consume(route.legacy)).containsExactly("b", "c");
  }

  @Test
  void aWorkerGoesOnWhenMemoryIsFull() {
    route.add(route.candidate, "a", "b");
    try (Intake worker = worker(HOUR)) {
      route.redis.call("CONFIG", "SET", "maxmemory", 1);
      List<Claim> claims = worker.take(2, Waits.LIMIT);
      worker.settle(
          List.of(
              new Settlement.Finish(claims.get(0)),
              new Settlement.Retry(claims.get(1), Duration.ZERO)));
      assertThat(bodies(worker.take(2, Waits.LIMIT))).containsExactly("b");
    } finally {
      route.redis.call("CONFIG", "SET", "maxmemory", 0);
    }
    assertThat(route.reclaim()).containsExactly("b");
  }

  @Test
  void aStoppingWorkerGivesBackInOrderAndAtNoCost() {
    route.add(route.candidate, "a", "b", "c", "d");
    for (int most : new int[] {3, 1}) {
      try (Intake worker = worker(HOUR)) {
        assertThat(worker.take(most, Waits.LIMIT)).hasSize(most);
      }
    }
    try (Intake worker = worker(HOUR)) {
      List<Claim> claims = new ArrayList<>(worker.take(9, Waits.LIMIT));
      claims.addAll(worker.take(9, Duration.ZERO));
      assertThat(bodies(claims)).containsExactly("a", "b", "c", "d");
      assertThat(claims).extracting(Claim::attempt).containsOnly(1);
    }
  }

  @Test
  void anExpiredLeaseCountsAsAnAttemptAndItsHolderSettlesNothing() {
    route.add(route.candidate, "a");
    try (Intake slow = worker(Duration.ofMillis(1));
        Intake next = worker(HOUR)) {
      Claim lost = slow.take(1, Waits.LIMIT).get(0);
      assertThat(next.take(1, Waits.LIMIT)).extracting(Claim::attempt).containsExactly(2);
      assertThat(lost.isLost()).isTrue();
      slow.settle(List.of(new Settlement.Finish(lost)));
      assertThat(candidate().inFlight()).isEqualTo(1);
    }
  }

  @Test
  void aDeadLetterComesBackAsItWasWithItsMarks() {
    FailureMarks marks = new FailureMarks("no such customer", 3, Instant.now());
    route.add(route.candidate, "{\"a\":1}");
    try (Intake worker = worker(HOUR)) {
      assertThat(
              worker.settle(
                  List.of(new Settlement.Bury(worker.take(1, Waits.LIMIT).get(0), marks))))
          .isEmpty();
    }
    assertThat(route.reclaim()).isEmpty();

    try (DeadLetterReader box = route.broker.openDeadLetters(dlq);
        Sink legacy = route.broker.liveSink(route.legacy)) {
      DeadLetter letter = box.next().get(0);
      assertThat(new FailureMarks(letter.reason(), letter.attempts(), letter.failedAt()))
          .isEqualTo(marks);
      assertThat(letter.message().headers()).isEmpty();
      legacy.send(List.of(letter.message())).join();
      box.remove(List.of(letter));
    }
    assertThat(route.consume(route.legacy)).containsExactly("{\"a\":1}");
    assertThat(route.broker.probe(dlq).isEmpty()).isTrue();
  }

  @Test
  void aPassGivesEachLetterOnceAndNoneThatCameLater() {
    List<String> all = IntStream.range(1000, 1450).mapToObj(Integer::toString).toList();
    route.add(dlq, all.toArray(String[]::new));
    List<DeadLetter> seen = new ArrayList<>();
    List<DeadLetter> kept = new ArrayList<>();
    try (DeadLetterReader box = route.broker.openDeadLetters(dlq)) {
      route.add(dlq, "later");
      assertThat(box.size()).isEqualTo(450);
      for (List<DeadLetter> page = box.next(); !page.isEmpty(); page = box.next()) {
        seen.addAll(page);
        kept.add(page.get(0));
        box.remove(page.subList(1, page.size()));
      }
    }
    assertThat(RedisTestRoute.bodies(seen.stream().map(DeadLetter::message).toList()))
        .isEqualTo(all);
    try (DeadLetterReader box = route.broker.openDeadLetters(dlq)) {
      assertThat(box.next())
          .hasSize(kept.size() + 1)
          .extracting(DeadLetter::id)
          .startsWith(kept.stream().map(DeadLetter::id).toArray(String[]::new));
    }
  }
}
