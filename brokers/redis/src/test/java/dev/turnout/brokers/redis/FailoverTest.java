package dev.turnout.brokers.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.SentinelServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Finding the primary among the URL's servers or through Sentinel, and following it. */
class FailoverTest {
  private static final QueueRef ORDERS = QueueRef.named("orders");
  private static final String MASTER = "?sentinel_master=" + SentinelServer.MASTER;

  private final List<AutoCloseable> opened = new ArrayList<>();
  private final RedisServer first = open(new RedisServer());

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Test
  void passesOverAReplicaAndWaitsWhereThereIsNothingElse() {
    RedisServer replica = open(new RedisServer());
    replica.call("REPLICAOF", "127.0.0.1", Ports.free());
    RedisTestRoute both = route(url(replica.port(), first.port()));
    assertThat(both.broker.check()).noneMatch(Finding::isError);
    both.add(ORDERS, "a");
    assertThat(both.route()).containsExactly("a");

    assertThatThrownBy(route(replica.url()).broker::check)
        .matches(e -> e instanceof BrokerException broker && !broker.needsOperator())
        .hasMessageEndingWith(replica.port() + " is a replica, not the primary.");
  }

  /** No command fails on a replica whose queue is empty, so nothing else would make it look. */
  @Test
  void leavesADemotedPrimaryThatKeepsTheConnection() {
    RedisServer second = open(new RedisServer());
    RedisTestRoute route = route(url(first.port(), second.port()));
    assertThat(route.broker.probe(ORDERS).ready()).isZero();

    first.call("REPLICAOF", "127.0.0.1", Ports.free());
    second.call("RPUSH", "orders", "a");

    awaitDepth(route, 1);
    assertThat(route.route()).containsExactly("a");
  }

  @Test
  void movesOnceWhatTheNewPrimaryKeptWithoutItsMove() {
    RedisServer second = open(first.replica());
    List<RedisTestRoute> routes = new ArrayList<>();
    for (RedisConvention convention : RedisConvention.values()) {
      RedisTestRoute route =
          route(url(first.port(), second.port()), convention, QueueRef.named(convention.name()));
      route.add(route.source, "a", "b");
      routes.add(route);
    }
    second.catchUpWith(first);
    second.call("REPLICAOF", "NO", "ONE");
    List<Source> sources = new ArrayList<>();
    for (RedisTestRoute route : routes) {
      sources.add(open(route.broker.source(route.source)));
      moveABatch(sources.get(sources.size() - 1), route.legacy);
    }
    first.call("REPLICAOF", "127.0.0.1", Ports.free());

    for (int i = 0; i < routes.size(); i++) {
      RedisTestRoute route = routes.get(i);
      Source source = sources.get(i);
      Waits.forThat("it routes again")
          .ignoreExceptionsMatching(
              e -> e instanceof BrokerException || e instanceof CompletionException)
          .untilAsserted(() -> moveABatch(source, route.legacy));
      assertThat(route.consume(route.legacy)).containsExactly("a", "b");
      assertThat(route.route()).isEmpty();
    }
  }

  @Test
  void aWorkerKeepsAJobWhoseDeadLetterOnlyTheOldPrimaryGot() {
    RedisServer second = open(first.replica());
    RedisTestRoute route = route(url(first.port(), second.port()));
    route.add(route.candidate, "a");
    Intake worker = open(route.worker(QueueRef.named("dead"), Duration.ofHours(1)));
    Claim claim = worker.take(1, Waits.LIMIT).get(0);
    List<Settlement> burial =
        List.of(new Settlement.Bury(claim, new FailureMarks("bad", 1, Instant.now())));
    second.catchUpWith(first);
    second.call("REPLICAOF", "NO", "ONE");

    // The letter is stored, and the primary goes before the job is removed.
    first.call("ACL", "SETUSER", "default", "-zrem");
    assertThatThrownBy(() -> worker.settle(burial)).isInstanceOf(BrokerException.class);
    assertThat(first.number("LLEN", "dead")).isOne();
    first.call("REPLICAOF", "127.0.0.1", Ports.free());
    Waits.forThat("it is settled")
        .ignoreException(BrokerException.class)
        .until(() -> worker.settle(burial).isEmpty());

    assertThat(second.texts("KEYS", "*"))
        .as("the job or its letter")
        .anyMatch(key -> key.equals("dead") || key.startsWith(route.key(route.candidate)));
  }

  @Test
  void passesOverAFrozenServerAndAPrimaryThatHasLostItsReplicas() {
    RedisServer cutOff = open(new RedisServer("--min-replicas-to-write", "1"));
    RedisServer frozen = open(new RedisServer());
    frozen.freeze();
    first.call("RPUSH", "orders", "a");
    assertThat(route(url(frozen.port(), first.port())).broker.probe(ORDERS).ready()).isOne();

    try (RedisConnection connection =
        new RedisConnection(route(url(cutOff.port(), first.port())).settings.endpoint())) {
      Runnable write = () -> connection.call(RedisServer.request("RPUSH", "orders", "b"));
      Waits.forThat("it is written")
          .ignoreException(BrokerException.class)
          .untilAsserted(write::run);
    }
    assertThat(first.texts("LRANGE", "orders", 0, -1)).containsExactly("a", "b");
  }

  /** As in a partition, where a Sentinel is cut off together with the old primary. */
  @Test
  void believesTheSentinelThatKnowsOfTheLatestFailover() {
    int outdated = Ports.free();
    int informed = Ports.free();
    open(new SentinelServer(outdated, first));
    RedisTestRoute route = route(url(outdated, informed) + MASTER);
    assertThat(route.broker.probe(ORDERS).ready()).isZero();

    RedisServer second = open(new RedisServer());
    second.call("RPUSH", "orders", "a");
    open(new SentinelServer(informed, second, "sentinel config-epoch shop 1"));
    awaitDepth(route, 1);
  }

  @Test
  void logsInToSentinelApartAndSaysWhatIsWrong() {
    int port = Ports.free();
    String rights = "+hello +ping +sentinel|master +sentinel|get-master-addr-by-name";
    open(new SentinelServer(port, first, "requirepass watch", "user asker on >ask " + rights));
    first.call("ACL", "SETUSER", "router", "on", ">route", "~*", "+@all");
    String url = url(port).replace("//", "//router:route@");
    assertThat(route(url + MASTER + "&sentinel_user=asker&sentinel_password=ask").broker.check())
        .isEmpty();

    assertNeedsOperator(url + MASTER, "check sentinel_user and sentinel_password");
    assertNeedsOperator(url + "?sentinel_master=x&sentinel_password=watch", "no master named x");
    assertNeedsOperator(url(port).replace("//", "//:watch@"), "add ?sentinel_master=NAME");
    assertNeedsOperator(first.url() + MASTER, "is not a Sentinel");
  }

  private void assertNeedsOperator(String url, String advice) {
    assertThatThrownBy(route(url).broker::check)
        .matches(e -> e instanceof BrokerException broker && broker.needsOperator())
        .hasMessageContaining(advice)
        .hasMessageNotContaining("watch");
  }

  private static void moveABatch(Source source, QueueRef destination) {
    Batch batch = RedisTestRoute.next(source);
    RedisTestRoute.sendAll(batch, destination);
    batch.settle().join();
  }

  private static void awaitDepth(RedisTestRoute route, long depth) {
    Waits.forThat("the new primary is read")
        .ignoreException(BrokerException.class)
        .untilAsserted(() -> assertThat(route.broker.probe(ORDERS).ready()).isEqualTo(depth));
  }

  private static String url(int... ports) {
    return IntStream.of(ports)
        .mapToObj(port -> "127.0.0.1:" + port)
        .collect(Collectors.joining(",", "redis://", ""));
  }

  private RedisTestRoute route(String url) {
    return route(url, RedisConvention.LIST, ORDERS);
  }

  private RedisTestRoute route(String url, RedisConvention convention, QueueRef source) {
    return open(
        new RedisTestRoute(first, new RedisEndpoint(Url.parse(url), 0, null), convention, source));
  }

  private <T extends AutoCloseable> T open(T closeable) {
    opened.add(0, closeable);
    return closeable;
  }
}
