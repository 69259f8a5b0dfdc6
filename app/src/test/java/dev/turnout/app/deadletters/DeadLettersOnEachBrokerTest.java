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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class DeadLettersOnEachBrokerTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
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

  @Test
  void pagesFiltersAndReplaysInABrowser() throws IOException {
    ListFixture lists = ListFixture.plain(RedisServer.shared());
    try (LetterScene scene =
        new LetterScene(
            lists,
            yaml ->
                yaml.replaceFirst("legacy: \\{queue: ([\\w-]+)", "$0, dlq: $1-dlq")
                    + "reports: {show_values: true}\n")) {
      Browser browser = browser();
      List<TestMessage> letters = scene.fail(0, 27);
      lists.publish(scene.route.legacy + "-dlq", List.of(TestMessage.numbered(100)));
      scene.park(Side.LEGACY, "The message is larger than the queue allows");
      scene.report(Side.CANDIDATE, "m-1", MARKUP);
      scene.report(Side.CANDIDATE, "m-26", "App\\Billing\\" + "VeryLong".repeat(9) + "Timeout");
      URI list = scene.serve();

      browser.open(list);
      assertThat(browser.text("#candidate")).contains("up to 27", "1 to 25", MARKUP);
      assertThat(browser.text("#legacy")).contains("m-100");
      assertThat(browser.text("#legacy-parked")).contains("larger than the queue allows");
      assertThat(browser.count("img")).isZero();
      browser.inspect("letters");

      browser.click("[rel=next]");
      browser.awaitText("#candidate", "candidate: 27", "26 to 27", "m-25", "m-26");
      browser.click("summary");
      browser.type("[name=error]", "timeout\n");
      browser.awaitText("#candidate h2", "candidate: 1");
      browser.inspect("letters-filtered");
      browser.click("#candidate li a");
      browser.awaitText("#payload", letters.get(26).body());
      browser.inspect("letter");

      browser.open(list);
      browser.click("#candidate li:nth-child(3) [type=checkbox]");
      browser.type("#candidate [name=reason]", "fixed " + MARKUP + "\n");
      browser.awaitText("#notice", "Sent 1 message to the legacy side.");
      assertThat(lists.take(scene.route.legacy)).containsExactly(letters.get(2).body());

      scene.fail(27, 28);
      browser.type("#candidate [name=reason]", "all fixed");
      browser.click("#candidate [name=all]");
      browser.awaitText("#notice", "Sent 25 messages");
      browser.type("#legacy-parked [name=reason]", "the limit is raised");
      browser.click("#legacy-parked [name=all]");
      browser.awaitText("#notice", "Sent 1 message");
      assertThat(scene.listed()).containsExactly("m-100", "m-26", "m-27");
      browser.inspect("letters-replayed");
      assertThat(browser.complaints()).isEmpty();
    }
  }

  /** The deletions mostly wait for their brokers, so they run while the browser is at work. */
  @TestFactory
  Stream<DynamicTest> onEachBroker() {
    List<DynamicTest> pages = new ArrayList<>();
    List<DynamicTest> deletions = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      BrokerFixture broker = kind.fixture();
      FutureTask<Boolean> deletion =
          new FutureTask<>(
              () -> {
                deletesWhatAnOutcomesErrorSelectsAndCountsNoArrival(broker);
                return true;
              });
      new Thread(deletion, kind.name()).start();
      deletions.add(DynamicTest.dynamicTest("deletion on " + kind, deletion::get));
      pages.add(
          DynamicTest.dynamicTest(
              "page on " + kind,
              kind == Kind.QUORUM || kind == Kind.BEANSTALKD
                  ? () -> thePageReadsOnlyWhenAskedWhereALookUsesUpADelivery(kind)
                  : () -> thePageShowsAndReplaysALetterAndLeavesTheOthersAsTheyWere(kind)));
    }
    return Stream.concat(pages.stream(), deletions.stream());
  }

  private static void thePageShowsAndReplaysALetterAndLeavesTheOthersAsTheyWere(Kind kind)
      throws IOException {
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

  private static void thePageReadsOnlyWhenAskedWhereALookUsesUpADelivery(Kind kind)
      throws IOException {
    BrokerFixture broker = kind.fixture();
    try (LetterScene scene = new LetterScene(broker)) {
      List<TestMessage> letters = scene.fail(0, 3);
      scene.awaitDepth(3);
      URI list = scene.serve();
      Browser browser = browser();

      browser.open(list);
      assertThat(browser.text("#candidate")).contains("up to 3", "read only when you ask");
      browser.inspect("letters-" + kind.name().toLowerCase(Locale.ROOT));
      assertThat(scene.route.turnout.get("/dead-letter?box=candidate&id=1").body())
          .contains("read only when you ask");

      String dlq = scene.route.candidateDlq;
      if (broker instanceof RabbitFixture rabbit) {
        assertThat(rabbit.next(dlq).getEnvelope().isRedeliver()).isFalse();
      } else {
        try (BeanstalkdClient client = Beanstalkd.shared().connect().use(dlq)) {
          String first = client.ask("peek-ready").get(0).split(" ", 3)[1];
          assertThat(client.stats("stats-job " + first)).containsEntry("reserves", 0L);
        }
      }

      // On RabbitMQ that check took the first letter.
      long left = broker instanceof RabbitFixture ? 2 : 3;
      scene.awaitDepth(left);
      browser.click("#candidate [name=read]");
      browser.awaitText("#candidate", "m-1", "m-2");
      browser.run("[...document.links].find((link) => link.innerText === 'm-2').click(); return 0");
      browser.awaitText("main", "Read it");
      scene.awaitDepth(left);
      browser.click("[name=read]");
      browser.awaitText("main", "Failed on candidate: m-2", "Payload");
      scene.awaitDepth(left);
      browser.type("[name=reason]", "fixed\n");
      browser.awaitText("#notice", "Sent 1 message to the legacy side.");
      scene.route.awaitIn(letters.subList(2, 3), scene.route.legacy);
      assertThat(browser.complaints()).isEmpty();
    }
  }

  private static void deletesWhatAnOutcomesErrorSelectsAndCountsNoArrival(BrokerFixture broker)
      throws IOException {
    try (LetterScene scene = new LetterScene(broker)) {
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
