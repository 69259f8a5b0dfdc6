package dev.turnout.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A webhook on loopback. It can refuse the first call, so that only a sender that retries is heard.
 */
public final class WebhookServer implements AutoCloseable {
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  public WebhookServer(boolean refusesFirst) {
    AtomicBoolean refuse = new AtomicBoolean(refusesFirst);
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/",
        call -> {
          String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
          boolean refused = refuse.getAndSet(false);
          if (!refused) {
            calls.add(body);
          }
          call.sendResponseHeaders(refused ? 503 : 200, -1);
          call.close();
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
  }

  /** The bodies of the calls about that event. */
  public List<JsonNode> calls(String event) {
    return calls.stream()
        .map(TestJson::parse)
        .filter(body -> body.path("event").asText().equals(event))
        .toList();
  }

  public JsonNode await(String event) {
    Waits.forThat("the webhook hears of " + event).until(() -> !calls(event).isEmpty());
    return calls(event).get(0);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
