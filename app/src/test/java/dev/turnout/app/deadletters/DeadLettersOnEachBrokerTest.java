package dev.turnout.app.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.dashboard.Browser;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.messages.Side;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdClient;
import dev.turnout.testkit.beanstalkd.BeanstalkdFixture;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.StreamFixture;
import dev.turnout.testkit.sqs.SqsFixture;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeadLettersOnEachBrokerTest {
  private static @Nullable Browser shared;

  enum Kind {
    RABBITMQ,
    QUORUM,
    KAFKA,
    SQS,
    REDIS_LIST,
    REDIS_STREAM,
    BEANSTALKD,
    TABLE;

    BrokerFixture fixture() {
      return switch (this) {
        case RABBITMQ -> new RabbitFixture(RabbitServer.shared(), "classic");
        case QUORUM -> new RabbitFixture(RabbitServer.shared(), "quorum");
        case KAFKA -> KafkaFixture.shared();
        case SQS -> SqsFixture.standard();
        case REDIS_LIST -> ListFixture.plain(RedisServer.shared());
        case REDIS_STREAM -> new StreamFixture(RedisServer.shared());
        case BEANSTALKD -> new BeanstalkdFixture(Beanstalkd.shared());
        case TABLE -> new TableFixture(TestDatabase.Kind.SQLITE.create());
      };
    }
  }

  @AfterAll
  static void closeBrowser() {
    if (shared != null) {
      shared.close();
    }
  }

  private static Browser browser() {
    shared = Objects.requireNonNullElseGet(shared, Browser::new);
    return shared;
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"QUORUM", "BEANSTALKD"})
  void thePageShowsAndReplaysALetterAndLeavesTheOthersAsTheyWere(Kind kind) throws IOException {
    BrokerFixture broker = kind.fixture();
    try (LetterScene scene = new LetterScene(broker)) {
      List<TestMessage> letters = scene.fail(0, 4);
      scene.awaitDepth(4);
      scene.report(Side.CANDIDATE, "m-2", "GatewayTimeout");
      Browser browser = browser();

      browser.open(scene.serve());
      assertThat(browser.text("#candidate")).contains("candidate: 4", "GatewayTimeout");
      List<String> order = browser.text("#candidate ul").lines().toList();
      browser.assertAccessible();
      browser.run("[...document.links].find((link) => link.innerText === 'm-2').click(); return 0");
      browser.awaitText("main", "Failed on candidate: m-2", "GatewayTimeout", "Payload");
      browser.type("[name=reason]", "the gateway is back\n");

      browser.awaitText("#notice", "Sent 1 message to the legacy side.");
      assertThat(browser.text("#candidate h2")).endsWith(": 3");
      assertThat(order).containsSubsequence(browser.text("#candidate ul").lines().toList());
      scene.route.awaitIn(letters.subList(2, 3), scene.route.legacy);
      assertThat(scene.history())
          .containsExactly(
              "replayed 1 dead letter to the legacy side over HTTP: the gateway is back");
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"QUORUM", "BEANSTALKD"})
  void thePageOnlyCountsLettersWhereALookUsesUpADelivery(Kind kind) throws IOException {
    BrokerFixture broker = kind.fixture();
    try (LetterScene scene = new LetterScene(broker)) {
      scene.fail(0, 3);
      scene.awaitDepth(3);
      URI list = scene.serve();
      Browser browser = browser();

      browser.open(list);
      assertThat(browser.text("#candidate"))
          .contains("up to 3", "leaves these unread", "turnout dlq list orders --side candidate");
      browser.inspect("letters-" + kind.name().toLowerCase(Locale.ROOT));
      assertThat(scene.route.turnout.get("/dead-letter?box=candidate&id=1").body())
          .contains("leaves these unread");

      String dlq = scene.route.candidateDlq;
      if (broker instanceof RabbitFixture rabbit) {
        assertThat(rabbit.next(dlq).getEnvelope().isRedeliver()).isFalse();
      } else {
        try (BeanstalkdClient client = Beanstalkd.shared().connect().use(dlq)) {
          String first = client.ask("peek-ready").get(0).split(" ", 3)[1];
          assertThat(client.stats("stats-job " + first)).containsEntry("reserves", 0L);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void deletesWhatAnOutcomesErrorSelectsAndCountsNoArrival(Kind kind) throws IOException {
    try (LetterScene scene = new LetterScene(kind.fixture())) {
      scene.fail(0, 3);
      scene.awaitDepth(3);
      scene.report(Side.CANDIDATE, "m-1", "GatewayTimeout");
      scene.report(Side.LEGACY, "m-2", "GatewayTimeout");
      DeadLetterCounter counter = scene.connections.broker().deadLetterCounter(scene.dlq());
      String cursor = counter.since(null).cursor();

      String said =
          scene
              .dlq("delete", "--error", "timeout", "--yes", "--reason", "spam")
              .assertExit(0)
              .out();

      assertThat(said)
          .contains("m-1", "GatewayTimeout", "Deleted 1 message.")
          .doesNotContain("m-2");
      DeadLetterCounter.Arrivals during = counter.since(cursor);
      assertThat(during.count()).isZero();
      Waits.forThat("the others are back")
          .untilAsserted(() -> assertThat(scene.listed()).containsExactlyInAnyOrder("m-0", "m-2"));
      assertThat(counter.since(during.cursor()).count()).isZero();
      assertThat(scene.history())
          .singleElement()
          .asString()
          .matches("deleted 1 dead letter of the candidate side by .+@.+: spam");
    }
  }
}
