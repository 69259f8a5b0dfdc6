package dev.turnout.worker.http;

import dev.turnout.capture.calls.HttpCall;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Keeps the start of a body as it streams past, so that recording changes nothing for a live job.
 */
final class BodyCopy {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private boolean tooLarge;

  synchronized byte[] bytes() {
    return bytes.toByteArray();
  }

  synchronized boolean isTooLarge() {
    return tooLarge;
  }

  private synchronized ByteBuffer add(ByteBuffer buffer) {
    tooLarge |= bytes.size() + (long) buffer.remaining() > HttpCall.MOST_BYTES;
    if (!tooLarge) {
      byte[] part = new byte[buffer.remaining()];
      buffer.duplicate().get(part);
      bytes.writeBytes(part);
    }
    return buffer;
  }

  /** The same request, whose body also comes here. */
  HttpRequest of(HttpRequest request) {
    if (request instanceof ForeignRequest foreign) {
      add(foreign.body());
      return request;
    }
    HttpRequest.BodyPublisher body =
        request.bodyPublisher().filter(some -> some.contentLength() != 0).orElse(null);
    if (body == null) {
      return request;
    }
    Flow.Publisher<ByteBuffer> copying =
        subscriber -> {
          // A redirect sends the body again.
          bytes.reset();
          body.subscribe(new Tee<>(subscriber, this::add));
        };
    return HttpRequest.newBuilder(request, (name, value) -> true)
        .method(
            request.method(),
            body.contentLength() < 0
                ? HttpRequest.BodyPublishers.fromPublisher(copying)
                : HttpRequest.BodyPublishers.fromPublisher(copying, body.contentLength()))
        .build();
  }

  /** The same reader of an answer, whose body also comes here. */
  <T> HttpResponse.BodySubscriber<T> of(HttpResponse.BodySubscriber<T> reader) {
    return new AnswerTee<>(reader, buffers -> buffers.stream().map(this::add).toList());
  }

  /** A reader of a request's body that only copies it, and tells {@code drain} of its end. */
  Flow.Subscriber<ByteBuffer> into(HttpResponse.BodySubscriber<Void> drain) {
    return new Tee<>(drain, buffer -> List.of(add(buffer)));
  }

  private static class Tee<I, O> implements Flow.Subscriber<I> {
    private final Flow.Subscriber<? super O> next;
    private final Function<I, O> copy;

    Tee(Flow.Subscriber<? super O> next, Function<I, O> copy) {
      this.next = next;
      this.copy = copy;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      next.onSubscribe(subscription);
    }

    @Override
    public void onNext(I item) {
      next.onNext(copy.apply(item));
    }

    @Override
    public void onError(Throwable failure) {
      next.onError(failure);
    }

    @Override
    public void onComplete() {
      next.onComplete();
    }
  }

  private static final class AnswerTee<T> extends Tee<List<ByteBuffer>, List<ByteBuffer>>
      implements HttpResponse.BodySubscriber<T> {
    private final HttpResponse.BodySubscriber<T> reader;

    AnswerTee(HttpResponse.BodySubscriber<T> reader, UnaryOperator<List<ByteBuffer>> copy) {
      super(reader, copy);
      this.reader = reader;
    }

    @Override
    public CompletionStage<T> getBody() {
      return reader.getBody();
    }
  }
}
