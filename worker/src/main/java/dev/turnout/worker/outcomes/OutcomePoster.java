package dev.turnout.worker.outcomes;

import dev.turnout.common.DaemonThreads;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.Tls;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts lines to the router in batches, from a thread of its own. A batch is sent until the router
 * confirms it, which is safe because the router counts equal lines once.
 */
final class OutcomePoster implements OutcomeSink {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomePoster.class);
  private static final Duration POST_EVERY = Duration.ofSeconds(1);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration CLOSE_WITHIN = Duration.ofSeconds(2);
  private static final Duration WARN_EVERY = Duration.ofMinutes(1);

  /** The router has read the request, and would answer a repeat in the same way. */
  private static final Set<Integer> REFUSALS = Set.of(409, 413, 422);

  private final URI endpoint;
  private final HttpClient http;
  private final HttpRequest.Builder request;
  private final LineBuffer buffer = new LineBuffer();
  private final Stopwatch sinceFailureWarning = new Stopwatch();
  private final Stopwatch sinceDropWarning = new Stopwatch();
  private final Thread sender;

  OutcomePoster(URI endpoint, @Nullable String token, Tls tls) {
    this.endpoint = endpoint;
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY);
    http = (tls.ca() == null ? client : client.sslContext(tls.context())).build();
    request = HttpRequest.newBuilder(endpoint).header("Content-Type", "application/x-ndjson");
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    sender = DaemonThreads.named("turnout-outcomes").newThread(this::send);
    sender.start();
  }

  @Override
  public void write(byte[] line) {
    if (!buffer.add(line) && sinceDropWarning.lap(WARN_EVERY)) {
      LOG.warn(
          "Outcomes are being dropped: {} MiB already wait for {}",
          LineBuffer.MOST_BYTES >> 20,
          endpoint);
    }
  }

  private void send() {
    try {
      boolean answered;
      while (!buffer.isClosed()) {
        answered = buffer.size() == 0 || post();
        buffer.await(POST_EVERY, answered);
      }
      do {
        answered = buffer.size() > 0 && post();
      } while (answered);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  /** False if the batch must be sent again. */
  private boolean post() throws InterruptedException {
    byte[] batch = buffer.batch();
    // The request's own timeout would not cover an answer that stops after its headers.
    CompletableFuture<HttpResponse<String>> call =
        http.sendAsync(
            request.POST(HttpRequest.BodyPublishers.ofByteArray(batch)).build(),
            HttpResponse.BodyHandlers.ofString());
    try {
      HttpResponse<String> answer = call.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      if (answer.statusCode() != 200) {
        warn("%d %.300s".formatted(answer.statusCode(), answer.body().replaceAll("\\s+", " ")));
        if (!REFUSALS.contains(answer.statusCode())) {
          return false;
        }
      }
      buffer.remove(batch);
      return true;
    } catch (ExecutionException e) {
      warn(String.valueOf(e.getCause()));
    } catch (TimeoutException e) {
      warn("no answer in " + TIMEOUT.toSeconds() + " s");
    } finally {
      call.cancel(true);
    }
    return false;
  }

  private void warn(String why) {
    if (sinceFailureWarning.lap(WARN_EVERY)) {
      LOG.warn("Outcomes are not being recorded at {}: {}", endpoint, why);
    }
  }

  /** Sends what is left, unless the router fails or takes too long. */
  @Override
  public void close() {
    buffer.close();
    try {
      sender.join(CLOSE_WITHIN.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    sender.interrupt();
    if (buffer.size() > 0) {
      LOG.warn("The last {} outcomes were not confirmed by {}", buffer.size(), endpoint);
    }
  }
}
