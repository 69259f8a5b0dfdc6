package dev.turnout.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import com.sun.net.httpserver.HttpServer;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SendTracingTest {
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String PARENT = "00f067aa0ba902b7";
  private static final String TRACEPARENT = "00-" + TRACE + "-" + PARENT + "-01";

  @Test
  void aSendIsAChildOfTheMessagesTraceparentWhichArrivesUntouched() throws IOException {
    StringBuffer exported = new StringBuffer();
    HttpServer collector = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    collector.createContext(
        "/v1/traces",
        exchange -> {
          exported.append(new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    collector.start();
    RabbitFixture broker = new RabbitFixture(RabbitServer.shared(), "classic");
    try (TestRoute route = new TestRoute(broker)) {
      route
          .configure(100, 0)
          .withEnvironment(
              "OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:" + collector.getAddress().getPort())
          .withEnvironment("OTEL_BSP_SCHEDULE_DELAY", "100")
          .start();
      broker.publish(
          route.source,
          new AMQP.BasicProperties.Builder().headers(Map.of("traceparent", TRACEPARENT)).build(),
          List.of(TestMessage.numbered(1).body().getBytes(UTF_8)));

      route.turnout.router().awaitThat("a span has arrived", () -> exported.length() > 0);

      assertThat(exported)
          .contains(bytes(TRACE), bytes(PARENT), "send " + route.candidate, "turnout.side");
      GetResponse arrived = broker.call(channel -> channel.basicGet(route.candidate, true));
      assertThat(arrived.getProps().getHeaders().get("traceparent")).hasToString(TRACEPARENT);
    } finally {
      collector.stop(0);
    }
  }

  /** As an id stands in OTLP's protobuf. */
  private static String bytes(String hex) {
    return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
  }
}
