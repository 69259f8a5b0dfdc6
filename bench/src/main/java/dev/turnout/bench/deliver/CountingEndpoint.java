package dev.turnout.bench.deliver;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Answers each POST with 204 after a wait. A GET gives the number of different jobs that it has
 * answered, and the nanoseconds from the first request to the last answer. Arguments: the port, and
 * the wait in milliseconds.
 */
final class CountingEndpoint {
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final Set<String> jobs = new HashSet<>();
  private final long waitMillis;
  private @Nullable Long firstNanos;
  private long lastNanos;

  private CountingEndpoint(long waitMillis) {
    this.waitMillis = waitMillis;
  }

  public static void main(String[] arguments) {
    CountingEndpoint endpoint = new CountingEndpoint(Long.parseLong(arguments[1]));
    endpoint
        .vertx
        .createHttpServer()
        .requestHandler(endpoint::serve)
        .listen(Integer.parseInt(arguments[0]), "127.0.0.1")
        .await();
  }

  private void serve(HttpServerRequest request) {
    if (!request.method().equals(HttpMethod.POST)) {
      long nanos = lastNanos - requireNonNullElse(firstNanos, lastNanos);
      var unused = request.response().end(jobs.size() + " " + nanos);
      return;
    }
    if (firstNanos == null) {
      firstNanos = System.nanoTime();
    }
    request
        .body()
        .onSuccess(
            body -> {
              if (waitMillis == 0) {
                answer(request);
              } else {
                vertx.setTimer(waitMillis, timer -> answer(request));
              }
            });
  }

  private void answer(HttpServerRequest request) {
    jobs.add(request.getHeader("ce-id"));
    lastNanos = System.nanoTime();
    var unused = request.response().setStatusCode(204).end();
  }
}
