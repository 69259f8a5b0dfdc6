package dev.turnout.app.demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.turnout.common.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.atomic.AtomicLong;

/** The shop's payment service, on loopback. It declines a few cards, and counts its calls. */
final class DemoPayments implements AutoCloseable {
  static final int CHARGED = 201;
  static final int DECLINED = 402;

  private static final String HOST = "127.0.0.1";
  private static final String PATH = "/charges";
  private static final int DECLINES_ONE_IN = 37;

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final AtomicLong calls = new AtomicLong();
  private final AtomicLong declined = new AtomicLong();

  DemoPayments() throws IOException {
    server.createContext(PATH, this::charge);
    server.start();
  }

  URI charges() {
    return URI.create("http://" + HOST + ":" + server.getAddress().getPort() + PATH);
  }

  long calls() {
    return calls.get();
  }

  long declined() {
    return declined.get();
  }

  private void charge(HttpExchange call) throws IOException {
    try (call) {
      long order = Json.MAPPER.readTree(call.getRequestBody()).path("order_id").asLong();
      boolean declines = order % DECLINES_ONE_IN == 0;
      calls.incrementAndGet();
      if (declines) {
        declined.incrementAndGet();
      }
      // No body: this server would send it in a second packet, which waits 40 ms for an ACK.
      call.sendResponseHeaders(declines ? DECLINED : CHARGED, -1);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
