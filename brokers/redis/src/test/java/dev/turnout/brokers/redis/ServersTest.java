package dev.turnout.brokers.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.Finding.Kind;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logins, TLS, clusters and the server's own settings. */
class ServersTest {
  private static final QueueRef ORDERS = QueueRef.named("orders");

  private static RedisTestRoute route(RedisServer redis, String url, RedisConvention convention) {
    return new RedisTestRoute(
        redis, new RedisEndpoint(Url.parse(url), 0, null), convention, ORDERS);
  }

  @Test
  void routesWithTheDocumentedRightsAndSaysWhenALoginIsWrong() {
    try (RedisServer redis = new RedisServer()) {
      String rights = "+@read +@write +@scripting +@connection +time +info";
      redis.call("ACL", (Object[]) ("SETUSER router on >p@ss/word ~* " + rights).split(" "));
      String url = redis.url().replace("//", "//router:p@ss/word@");
      for (RedisConvention convention : RedisConvention.values()) {
        redis.call("FLUSHALL");
        try (RedisTestRoute route = route(redis, url, convention)) {
          route.add(ORDERS, "a");
          assertThat(route.broker.check()).isEmpty();
          assertThat(route.route()).containsExactly("a");
          assertThat(route.broker.probe(route.legacy).ready()).isEqualTo(1);
        }
      }

      redis.call("FLUSHALL");
      redis.call("CONFIG", "SET", "requirepass", "another");
      for (String wrong : List.of(url.replace("word", "ward"), redis.url())) {
        try (RedisTestRoute route = route(redis, wrong, RedisConvention.LIST)) {
          assertThatThrownBy(route.broker::check)
              .matches(e -> e instanceof BrokerException broker && broker.needsOperator())
              .hasMessageEndingWith("refused the login; check the user and password.");
        }
      }
      try (RedisTestRoute route =
          route(redis, redis.url().replace("//", "//:another@"), RedisConvention.LIST)) {
        assertThat(route.broker.check()).isEmpty();
      }
    }
  }

  @Test
  void verifiesTheServersCertificateAndShowsItsOwn(@TempDir Path folder) {
    Path cert = folder.resolve("cert.pem");
    Path key = folder.resolve("key.pem");
    String openssl =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            + " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem";
    Command.run(new ProcessBuilder(openssl.split(" ")).directory(folder.toFile())).assertExit(0);
    int port = Ports.free();
    try (RedisServer redis =
        new RedisServer(
            "--tls-port", Integer.toString(port),
            "--tls-cert-file", cert.toString(),
            "--tls-key-file", key.toString(),
            "--tls-ca-cert-file", cert.toString())) {
      BiFunction<String, Tls, RedisTestRoute> secure =
          (host, tls) ->
              new RedisTestRoute(
                  redis,
                  new RedisEndpoint(Url.parse("rediss://" + host + ":" + port), 0, tls),
                  RedisConvention.LIST,
                  ORDERS);
      try (RedisTestRoute trusted = secure.apply("127.0.0.1", new Tls(cert, cert, key));
          RedisTestRoute otherName = secure.apply("localhost", new Tls(cert, cert, key));
          RedisTestRoute unknown = secure.apply("127.0.0.1", new Tls(null, cert, key))) {
        trusted.add(ORDERS, "a");
        assertThat(trusted.route()).containsExactly("a");
        assertThatThrownBy(otherName.broker::check).hasMessageStartingWith("TLS with Redis");
        assertThatThrownBy(unknown.broker::check).hasMessageStartingWith("TLS with Redis");
      }
    }
  }

  @Test
  void followsAClusterToTheRoutesSlotAndNeedsOneSlot() {
    int bus = Ports.free();
    try (RedisServer entry = clusterNode(Ports.free());
        RedisServer owner = clusterNode(bus)) {
      owner.call("CLUSTER", "ADDSLOTSRANGE", 0, 16_383);
      entry.call("CLUSTER", "MEET", "127.0.0.1", owner.port(), bus);
      Waits.forThat("the cluster has formed")
          .until(
              () ->
                  Stream.of(entry, owner)
                      .allMatch(node -> node.call("CLUSTER", "INFO").toString().contains(":ok")));

      try (RedisTestRoute tagged =
              new RedisTestRoute(entry, RedisConvention.SYMFONY, QueueRef.named("{orders}"));
          RedisTestRoute untagged = new RedisTestRoute(entry, RedisConvention.LIST, ORDERS)) {
        tagged.add(tagged.source, "a");
        assertThat(tagged.route()).containsExactly("a");
        assertThat(owner.number("XLEN", "{orders}.legacy")).isEqualTo(1);
        assertThat(tagged.broker.check()).extracting(Finding::queue).doesNotContain(tagged.legacy);
        assertThat(untagged.broker.check())
            .allMatch(found -> found.isError() && found.text().contains("hash slot"))
            .extracting(Finding::queue)
            .containsExactlyElementsOf(untagged.settings.topology().all());
      }
    }
  }

  private static RedisServer clusterNode(int bus) {
    return new RedisServer("--cluster-enabled", "yes", "--cluster-port", Integer.toString(bus));
  }

  @Test
  void reportsEvictionAndMissingPersistence() {
    try (RedisServer redis =
            new RedisServer(
                "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru", "--appendonly", "no");
        RedisTestRoute route = new RedisTestRoute(redis, RedisConvention.LIST, ORDERS)) {
      assertThat(route.broker.check())
          .extracting(Finding::kind, Finding::queue, found -> found.text().contains("evict"))
          .containsExactly(
              tuple(Kind.WARNING, ORDERS, true),
              tuple(Kind.UNUSABLE, route.shadow, true),
              tuple(Kind.WARNING, ORDERS, false));
    }
  }

  @Test
  void usesTheNamedDatabaseOnTheFirstServerThatAnswers() {
    RedisServer redis = RedisServer.shared();
    Url url = Url.parse(redis.url().replace("//", "//127.0.0.1:" + Ports.free() + ","));
    QueueRef queue = QueueRef.named(RedisTestRoute.freshName());
    try (RedisTestRoute third =
            new RedisTestRoute(
                redis, new RedisEndpoint(url, 3, null), RedisConvention.LIST, queue);
        RedisTestRoute absent =
            new RedisTestRoute(
                redis, new RedisEndpoint(url, 99, null), RedisConvention.LIST, queue)) {
      third.add(queue, "a");

      assertThat(redis.number("EXISTS", queue.name())).isZero();
      assertThat(third.route()).containsExactly("a");
      assertThatThrownBy(absent.broker::check).hasMessageEndingWith("has no database 99.");
    }
  }
}
