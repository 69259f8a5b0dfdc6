package dev.turnout.brokers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.connections.Url;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import io.vertx.redis.client.Command;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SmallHeapTest {
  @Test
  void aReplyThatDoesNotFitNamesTheHeapAndALaterCallWorks() throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeapTest.class.getName(),
                RedisServer.shared().url())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains("does not fit in memory; give the JVM a larger heap", "PONG");
  }

  public static void main(String[] url) {
    try (RedisConnection connection =
        new RedisConnection(new RedisEndpoint(Url.parse(url[0]), 0, null))) {
      try {
        connection.call(Command.EVAL, "return string.rep(string.rep('x', 1e4), 4e3)", 0);
      } catch (BrokerException e) {
        System.out.println(e.getMessage());
      }
      // The dropped connection may still be reading.
      Waits.forThat("an answer")
          .ignoreException(BrokerException.class)
          .untilAsserted(() -> System.out.println(connection.call(Command.PING)));
    }
  }
}
