package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.TestMessage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** An endpoint on loopback that notes the jobs that it is sent, and answers as a test tells it. */
final class TestEndpoint implements AutoCloseable {
  record Request(Headers headers, String body, long nanos) {
    String header(String name) {
      return headers.getFirst(name);
    }

    int number() {
      return TestMessage.numberIn(body);
    }

    int attempt() {
      return Integer.parseInt(header("Turnout-Attempt"));
    }
  }

  record Reply(int status, String body, Map<String, String> headers) {
    static Reply of(int status) {
      return new Reply(status, "", Map.of());
    }
  }

  interface Behaviour {
    Reply answer(Request request) throws InterruptedException;
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  final Set<Integer> done = ConcurrentHashMap.newKeySet();
  final AtomicInteger preflights = new AtomicInteger();
  final AtomicInteger running = new AtomicInteger();
  volatile Behaviour behaviour = request -> Reply.of(204);

  /** The methods whose answers say that this is a shadow. */
  volatile Set<String> shadowIn = Set.of();

  private final int port = Ports.free();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private HttpServer server;

  String url() {
    return "http://127.0.0.1:" + port + "/jobs";
  }

  TestEndpoint start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 256);
    server.setExecutor(threads);
    server.createContext("/jobs", this::serve);
    server.start();
    return this;
  }

  private void serve(HttpExchange call) throws IOException {
    running.incrementAndGet();
    try (call) {
      String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
      if (shadowIn.contains(call.getRequestMethod())) {
        call.getResponseHeaders().add("Turnout-Shadow", "true");
      }
      Reply reply = Reply.of(405);
      if (call.getRequestMethod().equals("POST")) {
        Request request = new Request(call.getRequestHeaders(), body, System.nanoTime());
        requests.add(request);
        reply = behaviour.answer(request);
        if (reply.status() < 300) {
          done.add(request.number());
        }
      } else {
        preflights.incrementAndGet();
      }
      reply.headers().forEach(call.getResponseHeaders()::add);
      byte[] bytes = reply.body().getBytes(UTF_8);
      call.sendResponseHeaders(reply.status(), bytes.length == 0 ? -1 : bytes.length);
      call.getResponseBody().write(bytes);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      running.decrementAndGet();
    }
  }

  List<Request> requestsFor(int number) {
    return requests.stream().filter(request -> request.number() == number).toList();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    if (server != null) {
      server.stop(0);
    }
  }
}
