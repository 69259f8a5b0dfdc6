package dev.turnout.brokers.kafka;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class KafkaSilenceTest {
  @Test
  void givesUpAConnectionThatNeverAnsweredItsGreeting() throws Exception {
    try (KafkaTestRoute rig = KafkaTestRoute.create();
        ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      rig.address = "127.0.0.1:" + door.getLocalPort();
      rig.client.put("request.timeout.ms", "3000");
      Broker broker = rig.broker();
      inBackground(
          () -> {
            // The first connection only asks where the brokers are.
            forward(door.accept());
            try (Socket silent = door.accept()) {
              while (true) {
                forward(door.accept());
              }
            }
          });

      assertThatThrownBy(() -> broker.probe(rig.legacy)).hasMessageContaining("no answer came");
      Waits.forThat("the broker answers")
          .ignoreException(BrokerException.class)
          .atMost(Duration.ofSeconds(25))
          .until(() -> broker.probe(rig.legacy).isEmpty());
    }
  }

  private static void forward(Socket client) throws IOException {
    int port = Integer.parseInt(KafkaTestRoute.KAFKA.address().split(":")[1]);
    Socket server = new Socket("127.0.0.1", port);
    inBackground(
        () -> {
          byte[] buffer = new byte[1 << 16];
          for (int size; (size = server.getInputStream().read(buffer)) > 0; ) {
            String answer =
                new String(buffer, 0, size, StandardCharsets.ISO_8859_1)
                    .replace(advertised(port), advertised(client.getLocalPort()));
            client.getOutputStream().write(answer.getBytes(StandardCharsets.ISO_8859_1));
          }
          return null;
        });
    inBackground(
        () -> {
          try (client;
              server) {
            return client.getInputStream().transferTo(server.getOutputStream());
          }
        });
  }

  private static String advertised(int port) {
    return "127.0.0.1\0\0" + (char) (port >> 8) + (char) (port & 0xff);
  }

  /** It ends when its socket closes. */
  private static void inBackground(Callable<?> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }
}
