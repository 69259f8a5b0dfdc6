package dev.turnout.worker.http;

import dev.turnout.capture.calls.HttpCall;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A request that another HTTP library sends, with its own TLS settings and timeouts. A job's client
 * records it or answers it as it does any other.
 */
public final class ForeignRequest extends HttpRequest {
  /** This much of an answer is enough to record it, or to know that it is too large for that. */
  public static final int ANSWER_BYTES = HttpCall.MOST_BYTES + 1;

  /**
   * @param body the first {@link #ANSWER_BYTES}
   */
  public record Answer(int status, Map<String, List<String>> headers, byte[] body) {}

  /** Makes the real call, on the caller's thread. A shadow never uses it. */
  public interface Exchange {
    Answer run() throws IOException;
  }

  private final String method;
  private final URI uri;
  private final HttpHeaders headers;
  private final byte[] body;
  private final boolean intercepted;
  private final Exchange exchange;

  /**
   * @param intercepted whether the exchange runs code of the application that may add headers
   */
  public ForeignRequest(
      String method,
      URI uri,
      Map<String, List<String>> headers,
      byte[] body,
      boolean intercepted,
      Exchange exchange) {
    this.intercepted = intercepted;
    this.method = method;
    this.uri = uri;
    this.headers = HttpHeaders.of(headers, (name, value) -> true);
    this.body = body;
    this.exchange = exchange;
  }

  boolean isIntercepted() {
    return intercepted;
  }

  ByteBuffer body() {
    return ByteBuffer.wrap(body);
  }

  JobHttpClient.Sender sender() {
    return this::send;
  }

  private <T> CompletableFuture<HttpResponse<T>> send(
      HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    try {
      Answer answer = exchange.run();
      return RecordedResponse.of(
          request, answer.status(), answer.headers(), answer.body(), handler);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public URI uri() {
    return uri;
  }

  @Override
  public HttpHeaders headers() {
    return headers;
  }

  @Override
  public Optional<BodyPublisher> bodyPublisher() {
    return Optional.of(BodyPublishers.ofByteArray(body));
  }

  @Override
  public Optional<Duration> timeout() {
    return Optional.empty();
  }

  @Override
  public boolean expectContinue() {
    return false;
  }

  @Override
  public Optional<HttpClient.Version> version() {
    return Optional.empty();
  }
}
