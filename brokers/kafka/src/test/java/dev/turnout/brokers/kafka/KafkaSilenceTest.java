package dev.turnout.brokers.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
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

  /** Each client picks its first server at random, so it takes many to be sure. */
  @Test
  void aNewClientTriesAFrozenServerOnlyOnce() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (KafkaTestRoute rig = KafkaTestRoute.create();
        ServerSocket frozen = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
      rig.address = "127.0.0.1:" + frozen.getLocalPort() + "," + rig.address;
      List<Callable<Integer>> calls = new ArrayList<>();
      for (int client = 0; client < 16; client++) {
        rig.client.put("client.id", "client-" + client);
        KafkaClientFactory clients = KafkaClientFactory.forRouter(rig.settings(rig.topology()));
        calls.add(
            () -> {
              try (ClusterAdmin cluster = new ClusterAdmin(clients)) {
                return cluster.topic(rig.name).size();
              }
            });
      }

      for (Future<Integer> partitions : threads.invokeAll(calls)) {
        assertThat(partitions.get()).isEqualTo(KafkaFixture.PARTITIONS);
      }
    } finally {
      threads.shutdown();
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
