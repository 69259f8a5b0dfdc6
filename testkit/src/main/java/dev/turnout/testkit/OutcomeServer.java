package dev.turnout.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Stands in for the router's outcomes endpoint, on loopback, and fails as a test tells it to. */
public final class OutcomeServer implements AutoCloseable {
  /** In place of a status: the request is read, and never answered. */
  public static final int HANG = 0;

  public record Post(String target, @Nullable String authorization, String body, int status) {}

  private final List<Post> posts = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private volatile int status = 200;

  public OutcomeServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::receive);
    server.start();
  }

  private void receive(HttpExchange call) throws IOException {
    Post post =
        new Post(
            call.getRequestURI().toString(),
            call.getRequestHeaders().getFirst("Authorization"),
            new String(call.getRequestBody().readAllBytes(), UTF_8),
            status);
    posts.add(post);
    if (post.status() != HANG) {
      call.sendResponseHeaders(post.status(), -1);
      call.close();
    }
  }

  public void answer(int next) {
    status = next;
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  public List<Post> posts() {
    return List.copyOf(posts);
  }

  /** The lines of the posts that were answered with 200. */
  public List<JsonNode> stored() {
    return posts.stream()
        .filter(post -> post.status() == 200)
        .flatMap(post -> post.body().lines())
        .map(TestJson::parse)
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
