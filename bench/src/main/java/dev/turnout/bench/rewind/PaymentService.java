package dev.turnout.bench.rewind;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.turnout.common.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Declines 1% of charges, and answers 4% with a 503 the first time. It sets cookies and tokens. */
final class PaymentService implements AutoCloseable {
  private final HttpServer server;
  private final Set<Integer> refusedOnce = ConcurrentHashMap.newKeySet();
  private final AtomicInteger javaCalls = new AtomicInteger();

  PaymentService() {
    // Otherwise each answer waits 40 ms for an acknowledgement of its head.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  int callsFromJava() {
    return javaCalls.get();
  }

  private void answer(HttpExchange call) throws IOException {
    try (call) {
      if (String.valueOf(call.getRequestHeaders().getFirst("User-Agent")).startsWith("Java")) {
        javaCalls.incrementAndGet();
      }
      int order =
          Json.read(new String(call.getRequestBody().readAllBytes(), UTF_8), JsonNode.class)
              .map(body -> body.path("order").asInt())
              .orElse(1);
      int status =
          Order.isDeclined(order)
              ? 402
              : Order.meetsAnOutage(order) && refusedOnce.add(order) ? 503 : 200;
      byte[] body =
          Json.write(
                  Map.of(
                      "id",
                      "ch_" + UUID.randomUUID(),
                      "access_token",
                      "token-of-the-service",
                      "seen",
                      String.valueOf(call.getRequestHeaders().getFirst("Authorization"))))
              .getBytes(UTF_8);
      call.getResponseHeaders().add("Content-Type", "application/json");
      call.getResponseHeaders().add("Set-Cookie", "session=cookie-of-the-service");
      call.sendResponseHeaders(status, body.length);
      call.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
