package dev.turnout.spring.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.messages.PlainMessage;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.OutcomeReporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;

/**
 * One delivery of a message or a batch, through its attempts. A listener may settle it on any
 * thread.
 */
final class RabbitDelivery {
  private final OutcomeReporter reporter;
  private final List<Message> unsettled = new ArrayList<>();
  private long beganNanos = System.nanoTime();
  private int attempts;
  private @Nullable String errorType;

  /** {@code data} is a message, or a batch as a list. */
  RabbitDelivery(OutcomeReporter reporter, Object data) {
    this.reporter = reporter;
    for (Object message : data instanceof List<?> batch ? batch : List.of(data)) {
      unsettled.add((Message) message);
    }
  }

  synchronized String queue() {
    return unsettled.isEmpty()
        ? ""
        : String.valueOf(unsettled.get(0).getMessageProperties().getConsumerQueue());
  }

  synchronized void begin() {
    if (errorType != null) {
      unsettled.forEach(message -> report(message, Outcome.Result.RETRY));
    }
    attempts++;
    errorType = null;
    beganNanos = System.nanoTime();
  }

  synchronized void failed(Throwable failure) {
    if (errorType == null) {
      errorType = ListenerFailures.errorType(failure);
    }
  }

  /** Also true if the listener never ran, as when a stateful retry advice gives up. */
  synchronized boolean hasFailed() {
    return errorType != null || attempts == 0;
  }

  void end(Outcome.Result result) {
    end(result, tag -> true);
  }

  synchronized void end(Outcome.Result result, LongPredicate tags) {
    for (var messages = unsettled.iterator(); messages.hasNext(); ) {
      var message = messages.next();
      if (tags.test(message.getMessageProperties().getDeliveryTag())) {
        messages.remove();
        report(message, result);
      }
    }
  }

  /** A message that is acknowledged after its listener has thrown was only given up. */
  synchronized void acknowledged(LongPredicate tags) {
    end(errorType == null ? Outcome.Result.SUCCESS : Outcome.Result.FAILED, tags);
  }

  synchronized boolean isSettled() {
    return unsettled.isEmpty();
  }

  synchronized boolean has(long tag) {
    return unsettled.stream()
        .anyMatch(message -> message.getMessageProperties().getDeliveryTag() == tag);
  }

  private void report(Message message, Outcome.Result result) {
    reporter.report(
        () ->
            new OutcomeReporter.Attempt(
                message.getMessageProperties().getConsumerQueue(),
                plain(message),
                Math.max(1, attempts),
                result,
                result == Outcome.Result.SUCCESS ? null : requireNonNullElse(errorType, "Rejected"),
                Duration.ofNanos(System.nanoTime() - beganNanos)));
  }

  private static PlainMessage plain(Message message) {
    MessageProperties given = message.getMessageProperties();
    Map<String, String> headers = new HashMap<>();
    given
        .getHeaders()
        .forEach(
            (name, value) ->
                headers.put(
                    name,
                    value instanceof byte[] bytes
                        ? new String(bytes, UTF_8)
                        : String.valueOf(value)));
    Map<String, String> properties = new HashMap<>();
    properties.put("message_id", given.getMessageId());
    properties.put("correlation_id", given.getCorrelationId());
    properties.put("type", given.getType());
    properties.put("content_type", given.getContentType());
    properties.put("content_encoding", given.getContentEncoding());
    properties.values().removeIf(Objects::isNull);
    return new PlainMessage(message.getBody(), headers, properties);
  }
}
