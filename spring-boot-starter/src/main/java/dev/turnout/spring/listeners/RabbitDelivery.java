package dev.turnout.spring.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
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
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.aop.framework.ProxyFactory;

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

  private synchronized void end(Outcome.Result result, LongPredicate tags) {
    for (var messages = unsettled.iterator(); messages.hasNext(); ) {
      var message = messages.next();
      if (tags.test(message.getMessageProperties().getDeliveryTag())) {
        messages.remove();
        report(message, result);
      }
    }
  }

  /** The same channel, for a listener that acknowledges or rejects messages itself. */
  Object watching(Object channel) {
    ProxyFactory factory = new ProxyFactory(channel);
    factory.addAdvice(
        (MethodInterceptor)
            call -> {
              Object result = call.proceed();
              String method = call.getMethod().getName();
              if (method.matches("basic(Ack|Nack|Reject)")) {
                settled(method, call.getArguments());
              }
              return result;
            });
    return factory.getProxy();
  }

  private void settled(String method, @Nullable Object[] arguments) {
    long named = (Long) requireNonNull(arguments[0]);
    boolean andEarlier = !method.equals("basicReject") && Boolean.TRUE.equals(arguments[1]);
    Outcome.Result rejection =
        Boolean.TRUE.equals(arguments[arguments.length - 1])
            ? Outcome.Result.RETRY
            : Outcome.Result.FAILED;
    end(
        method.equals("basicAck") ? Outcome.Result.SUCCESS : rejection,
        tag -> andEarlier ? tag <= named : tag == named);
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
