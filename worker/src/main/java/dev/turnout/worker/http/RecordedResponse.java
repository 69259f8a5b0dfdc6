package dev.turnout.worker.http;

import dev.turnout.capture.calls.HttpCall;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SubmissionPublisher;
import javax.net.ssl.SSLSession;

/** A recorded answer, in the shape that the JDK's client gives a real one. */
record RecordedResponse<T>(HttpRequest request, int statusCode, HttpHeaders headers, T body)
    implements HttpResponse<T> {
  private record Info(int statusCode, HttpHeaders headers, HttpClient.Version version)
      implements ResponseInfo {}

  static <T> CompletableFuture<HttpResponse<T>> of(
      HttpRequest request, HttpCall call, BodyHandler<T> handler) {
    if (call.status() == HttpCall.NOT_RECORDED) {
      return CompletableFuture.failedFuture(
          new IOException(
              "A shadow sends nothing, and the recording has no answer to "
                  + HttpCall.name(call.method(), call.url())
                  + "."));
    } else if (call.status() == HttpCall.NO_ANSWER) {
      return CompletableFuture.failedFuture(
          new HttpTimeoutException("The live side got no answer to this call."));
    }
    return of(request, call.status(), call.headers(), call.answer(), handler);
  }

  static <T> CompletableFuture<HttpResponse<T>> of(
      HttpRequest request,
      int status,
      Map<String, List<String>> fields,
      byte[] answer,
      BodyHandler<T> handler) {
    HttpHeaders headers = HttpHeaders.of(fields, (name, value) -> true);
    BodySubscriber<T> reader =
        handler.apply(new Info(status, headers, HttpClient.Version.HTTP_1_1));
    try (SubmissionPublisher<List<ByteBuffer>> body = new SubmissionPublisher<>(Runnable::run, 1)) {
      body.subscribe(reader);
      if (answer.length > 0) {
        body.submit(List.of(ByteBuffer.wrap(answer)));
      }
    }
    return reader
        .getBody()
        .toCompletableFuture()
        .thenApply(body -> new RecordedResponse<>(request, status, headers, body));
  }

  @Override
  public Optional<HttpResponse<T>> previousResponse() {
    return Optional.empty();
  }

  @Override
  public Optional<SSLSession> sslSession() {
    return Optional.empty();
  }

  @Override
  public URI uri() {
    return request.uri();
  }

  @Override
  public HttpClient.Version version() {
    return HttpClient.Version.HTTP_1_1;
  }
}
