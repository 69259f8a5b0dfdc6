package dev.turnout.worker.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.capture.calls.HttpCall;
import dev.turnout.capture.calls.RecordedAnswers;
import dev.turnout.capture.calls.Redaction;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The HTTP calls of one attempt, for its outcome line and its recording. Thread-safe. */
public final class HttpCalls {
  /** Past this, calls are only counted, and the attempt is not comparable. */
  private static final int MOST_CALLS = 100;

  private static final int MOST_TOTAL_BYTES = 512 << 10;

  /** Read when the attempt ends, since a handler may stream an answer until then. */
  private final List<Supplier<HttpCall>> calls = new ArrayList<>();

  private int counted;
  private volatile boolean incomplete;

  /** Sends a live job's call. Its contents are kept only if the attempt is being recorded. */
  public <T> CompletableFuture<HttpResponse<T>> send(
      HttpClient real, boolean recorded, HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    JobHttpClient.Sender sender =
        request instanceof ForeignRequest foreign ? foreign.sender() : real::sendAsync;
    BodyCopy body = new BodyCopy();
    BodyCopy answer = new BodyCopy();
    AtomicReference<HttpResponse.@Nullable ResponseInfo> head = new AtomicReference<>();
    if (!add(recorded, () -> recording(request, body, head.get(), answer))) {
      return sender.send(request, handler);
    }
    return sender.send(
        body.of(request),
        info -> {
          head.set(info);
          return answer.of(handler.apply(info));
        });
  }

  private HttpCall recording(
      HttpRequest request,
      BodyCopy body,
      HttpResponse.@Nullable ResponseInfo head,
      BodyCopy answer) {
    Redaction redaction = redaction(request);
    HttpCall call = describe(request, body, redaction);
    if (head == null) {
      return call.answered(HttpCall.NO_ANSWER, Map.of(), new byte[0]);
    }
    // A compressed answer could hide a credential from the redaction.
    if (answer.isTooLarge() || head.headers().firstValue("Content-Encoding").isPresent()) {
      incomplete = true;
      return call.answered(head.statusCode(), Map.of(), new byte[0]);
    }
    return redaction.answer(call, head.statusCode(), head.headers().map(), answer.bytes());
  }

  /** Answers a shadow's call, which goes nowhere. */
  public <T> CompletableFuture<HttpResponse<T>> answer(
      RecordedAnswers answers, HttpRequest request, HttpResponse.BodyHandler<T> handler) {
    BodyCopy body = new BodyCopy();
    HttpResponse.BodySubscriber<Void> drain = HttpResponse.BodySubscribers.discarding();
    request.bodyPublisher().orElse(HttpRequest.BodyPublishers.noBody()).subscribe(body.into(drain));
    return drain
        .getBody()
        .toCompletableFuture()
        .thenCompose(
            drained -> {
              HttpCall call = answers.answer(describe(request, body, redaction(request)));
              boolean intercepted =
                  request instanceof ForeignRequest foreign && foreign.isIntercepted();
              add(true, () -> intercepted ? call.withUnknownCredentials() : call);
              return RecordedResponse.of(request, call, handler);
            });
  }

  private static Redaction redaction(HttpRequest request) {
    return new Redaction(request.headers().map());
  }

  private HttpCall describe(HttpRequest request, BodyCopy body, Redaction redaction) {
    if (body.isTooLarge()) {
      incomplete = true;
    }
    return HttpCall.request(
        request.method(),
        request.uri().toString(),
        request.headers().map(),
        body.bytes(),
        redaction);
  }

  private synchronized boolean add(boolean recorded, Supplier<HttpCall> call) {
    if (recorded && calls.size() < MOST_CALLS) {
      return calls.add(call);
    }
    counted++;
    return false;
  }

  /**
   * What an attempt's calls came to.
   *
   * @param counted further calls, whose contents were not kept
   * @param whole whether {@code calls} has everything
   */
  public record Made(List<HttpCall> calls, int counted, boolean whole) {
    /** Adds them to an outcome's {@code effects}. */
    public void reportIn(ObjectNode outcome) {
      calls.forEach(call -> outcome.withArrayProperty("effects").add(call.asEffect()));
      for (int i = 0; i < Math.min(counted, MOST_CALLS); i++) {
        outcome.withArrayProperty("effects").addObject().put("type", HttpCall.EFFECT_TYPE);
      }
    }
  }

  public synchronized Made made() {
    List<HttpCall> all = calls.stream().map(Supplier::get).toList();
    long bytes =
        all.stream()
            .mapToLong(
                call -> call.answer().length + (long) requireNonNullElse(call.body(), "").length())
            .sum();
    return bytes > MOST_TOTAL_BYTES
        ? new Made(List.of(), counted + all.size(), false)
        : new Made(all, counted, !incomplete && counted == 0);
  }
}
