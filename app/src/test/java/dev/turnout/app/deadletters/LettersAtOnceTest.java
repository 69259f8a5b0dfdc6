package dev.turnout.app.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.deadletters.DeadLettersOnEachBrokerTest.Kind;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Dead letters while several things happen to them at the same time. */
class LettersAtOnceTest {
  private static final int LETTERS = 20;

  @ParameterizedTest
  @EnumSource(names = {"REDIS_LIST", "REDIS_STREAM", "KAFKA"})
  void twoReplaysSendEachLetterOnce(Kind kind) throws IOException {
    try (LetterScene scene = new LetterScene(kind.fixture())) {
      scene.fail(0, LETTERS);

      assertThat(replayTwice(scene)).isEqualTo(LETTERS);
      assertThat(scene.listed()).isEmpty();
    }
  }

  @Test
  void twoReplaysSendEachFailedJobOnceWithAPostgresqlStore() throws IOException {
    TestDatabase shop = TestDatabase.Kind.SQLITE.create();
    Schemas.laravelFailedJobs(shop);
    String store = "store: " + TestDatabase.Kind.POSTGRESQL.create().url() + "\n";
    String table = "dlq: {database: '" + shop.url() + "', table: failed_jobs}";
    BrokerFixture lists = Kind.REDIS_LIST.fixture();
    try (LetterScene scene =
        new LetterScene(lists, yaml -> store + yaml.replaceFirst("dlq: [\\w-]+", table))) {
      List<String> bodies =
          IntStream.range(0, LETTERS).mapToObj(n -> TestMessage.numbered(n).body()).toList();
      for (int n = 0; n < LETTERS; n++) {
        shop.execute(
            "INSERT INTO failed_jobs (uuid, queue, payload) VALUES (?, ?, ?)",
            "job-" + n,
            scene.route.candidate,
            bodies.get(n));
      }

      assertThat(replayTwice(scene)).isEqualTo(LETTERS);
      assertThat(lists.take(scene.route.legacy)).isEqualTo(bodies);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"REDIS_LIST", "BEANSTALKD"})
  void aDeletionOrAReplayHidesNoArrival(Kind kind) throws IOException {
    try (LetterScene scene = new LetterScene(kind.fixture())) {
      scene.fail(0, 3);
      scene.sample();

      scene.fail(3, 5);
      scene.dlq("delete", "--yes", "--limit", "2").assertExit(0);
      scene.awaitDepth(3);
      scene.dlq("replay", "--yes").assertExit(0);
      scene.fail(5, 6);

      awaitArrivals(scene, 3);
    }
  }

  @Test
  void whatArrivesDuringALookIsUnknownAndThenCounted() throws IOException {
    try (LetterScene scene = new LetterScene(Kind.RABBITMQ.fixture())) {
      scene.fail(0, 3);
      scene.awaitDepth(3);
      scene.sample();

      try (DeadLetterScan letters = scene.look()) {
        assertThat(letters.next()).isNotEmpty();
        scene.fail(3, 5);
        assertThat(scene.sample()).last().returns(DeadLetterCounter.PENDING, SideReading::doubt);
      }

      awaitArrivals(scene, 2);
    }
  }

  private static void awaitArrivals(LetterScene scene, long arrivals) {
    Waits.forThat("all are counted, with no lasting doubt")
        .untilAsserted(
            () -> {
              List<SideReading> readings = scene.sample();
              assertThat(
                      readings.stream()
                          .map(SideReading::count)
                          .filter(Objects::nonNull)
                          .reduce(0L, Long::sum))
                  .isEqualTo(arrivals);
              assertThat(readings)
                  .allMatch(
                      each ->
                          each.doubt() == null || each.doubt().equals(DeadLetterCounter.PENDING))
                  .last()
                  .returns(null, SideReading::doubt);
            });
  }

  /** How many two slow replays at once say that they sent. */
  private static int replayTwice(LetterScene scene) {
    CompletableFuture<Integer> other = CompletableFuture.supplyAsync(() -> replay(scene));
    return replay(scene) + other.join();
  }

  private static int replay(LetterScene scene) {
    return scene.dlq("replay", "--rate", "50", "--json").assertExit(0).json().path("sent").asInt();
  }
}
