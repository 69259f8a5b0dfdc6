package dev.turnout.app.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.app.worker.WorkerTestBed;
import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.SentinelServer;
import dev.turnout.worker.Outcome;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SentinelTest {
  private static final String TWO_ROUTES =
      """
      routes:
        one: {broker: "redis://s1,s2?sentinel_master=a", source: q, legacy: q.old, key: id}
        two: {broker: "redis://s1,s2?%s", source: q, legacy: q.old, key: id}
      """;

  @Test
  void tellsTheQueuesOfTwoMastersApart() {
    assertThat(load("sentinel_master=b").routes()).hasSize(2);
    assertThatThrownBy(() -> load("sentinel_master=a")).isInstanceOf(ConfigException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sentinel_master=",
        "sentinel_password=hush",
        "sentinel_master=b&sentinel_user=me",
        "sentinel_master=b&password=hush"
      })
  void refusesOptionsThatWouldBeIgnored(String options) {
    assertThatThrownBy(() -> load(options))
        .hasMessageContaining("?sentinel_master=NAME")
        .hasMessageNotContaining("hush");
  }

  private static Config load(String options) {
    return ConfigFile.load(
        Scratch.write(
            Scratch.folder("sentinel").resolve("turnout.yaml"), TWO_ROUTES.formatted(options)));
  }

  @Test
  void aRouterAndAWorkerGoOnWithWhatTheReplicaKeptWhenThePrimaryIsKilled() {
    RedisServer primary = new RedisServer();
    try (primary;
        RedisServer replica = primary.replica();
        SentinelServer sentinel = new SentinelServer(Ports.free(), primary);
        TestRoute route = new TestRoute(ListFixture.plain(replica));
        WorkerTestBed stage = new WorkerTestBed(ListFixture.plain(replica))) {
      CountDownLatch began = new CountDownLatch(1);
      CountDownLatch killed = new CountDownLatch(1);
      stage.set("broker", sentinel.url());
      stage.start(
          (order, job) -> {
            began.countDown();
            killed.await();
          });
      route.turnout.configure(route.yaml(0, 0).replace(replica.url(), sentinel.url())).start();
      List<TestMessage> before =
          IntStream.range(1000, 1020).mapToObj(TestMessage::numbered).toList();
      route.deliveries.published(before);
      ListFixture.plain(primary).publish(route.source, before);
      ListFixture.plain(primary).publish(stage.queue, before);
      Waits.forThat("a job is in the worker's hands").until(() -> began.getCount() == 0);
      replica.catchUpWith(primary);
      sentinel.awaitReplica();

      primary.close();
      killed.countDown();
      sentinel.failOverTo(replica);

      route.publish(20);
      stage.publish(0, 20, number -> number);
      route.awaitAll();
      assertThat(route.deliveries.duplicates(route.legacy)).isZero();
      stage.awaitResults(Outcome.Result.SUCCESS, 40);
      stage.finish();
    }
  }
}
