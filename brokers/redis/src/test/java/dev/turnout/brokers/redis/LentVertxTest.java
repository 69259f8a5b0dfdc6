package dev.turnout.brokers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.redis.client.RedisEventLoops;
import dev.turnout.connections.Url;
import dev.turnout.testkit.redis.RedisServer;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.redis.client.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Runs in a process of its own, because the event loops are shared by a whole process. */
class LentVertxTest {
  @Test
  void connectionsRunOnTheLentVertxAndFailPlainlyOnceItIsClosed() throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                LentVertxTest.class.getName(),
                RedisServer.shared().url())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .containsSubsequence(
            "in a route: PONG",
            "after the route: PONG",
            "event loops: 1",
            "closed: Cannot reach",
            "on its own: PONG");
  }

  public static void main(String[] url) {
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
    RedisEventLoops.use(vertx);
    try (RedisConnection connection =
        new RedisConnection(new RedisEndpoint(Url.parse(url[0]), 0, null))) {
      Consumer<String> ping =
          when -> System.out.println(when + ": " + connection.call(Command.PING));
      Deployable route =
          context -> {
            ping.accept("in a route");
            return Future.succeededFuture();
          };
      DeploymentOptions blocking = new DeploymentOptions().setThreadingModel(ThreadingModel.WORKER);
      vertx.deployVerticle(route, blocking).compose(vertx::undeploy).await();
      ping.accept("after the route");
      long loops =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().contains("eventloop"))
              .count();
      System.out.println("event loops: " + loops);
      vertx.close().await();
      try {
        ping.accept("closed");
      } catch (BrokerException e) {
        System.out.println("closed: " + e.getMessage());
      }
      ping.accept("on its own");
    }
  }
}
