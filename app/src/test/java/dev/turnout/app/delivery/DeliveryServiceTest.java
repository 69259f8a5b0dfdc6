package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.run.DeliveryService;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.config.reload.ConfigWatcher;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeliveryServiceTest {
  @Test
  void closesEveryConnectionToTheBroker() throws IOException {
    try (RedisServer redis = new RedisServer();
        DeliveredRoute test = new DeliveredRoute(ListFixture.laravel(redis))) {
      test.candidate.start();
      test.configure(100, 0, "concurrency: 1");
      test.route.publish(1);
      long before = clients(redis);
      ConfigWatcher watcher =
          new ConfigWatcher(test.turnout.file(), Map.of(), ConfigFile.installedBrokers());
      DeliveryService service =
          DeliveryService.start(watcher, List.copyOf(watcher.config().routes().values()));
      try (service) {
        Waits.forThat("the job is done").until(() -> test.candidate.done.contains(0));
        assertThat(clients(redis)).isGreaterThan(before);
      }
      Waits.forThat("only the test is connected").until(() -> clients(redis) == before);
    }
  }

  @Test
  void withItsStoreGoneItDeliversAndARetryAfterHoldsNoOtherJobWithTheSameBody() throws IOException {
    ListFixture lists = ListFixture.plain(RedisServer.shared());
    try (DeliveredRoute test = new DeliveredRoute(lists)) {
      TestEndpoint candidate = test.candidate.start();
      candidate.behaviour =
          request ->
              candidate.requests.size() == 1
                  ? new TestEndpoint.Reply(429, "", Map.of("Retry-After", "3600"))
                  : TestEndpoint.Reply.of(204);
      Path file = test.configure(100, 0, "concurrency: 1").file();
      Files.writeString(
          file,
          "store: postgresql://app@127.0.0.1:%d/gone\n%s"
              .formatted(Ports.free(), Files.readString(file)));
      lists.add(test.route.source, List.of("{}", "{}"));

      try (Server deliver = test.turnout.spawn("deliver")) {
        deliver.awaitThat("the second is done", () -> !candidate.done.isEmpty());
        assertThat(deliver.log()).contains("The store cannot say").doesNotContain("waits");
      }
    }
  }

  private static long clients(RedisServer redis) {
    return String.valueOf(redis.call("CLIENT", "LIST")).lines().count();
  }
}
