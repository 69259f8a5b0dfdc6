package dev.turnout.brokers.rabbitmq.deadletters;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.client.Publication;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.rabbitmq.inspection.DeliveryLimit;
import dev.turnout.brokers.rabbitmq.internal.HeaderTable.Entry;
import dev.turnout.messages.Format;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.messages.formats.LaravelHeader;
import dev.turnout.messages.formats.ReplayReset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Adds, reads and removes the headers that a message gets when it is retried or dead-lettered. */
public final class FailureHistory {
  private static final String DEATHS = "x-death";
  private static final Pattern BY_BROKER = Pattern.compile("x-death|x-(first|last)-death-.*");

  /** How many attempts were made before this retry. */
  private static final String RETRIED = "x-turnout-retried";

  private static final String FROM_EXCHANGE = "x-turnout-from-exchange";
  private static final String FROM_KEY = "x-turnout-from-key";
  private static final Set<String> BY_WORKER = Set.of(RETRIED, FROM_EXCHANGE, FROM_KEY);

  private FailureHistory() {}

  /** The number of the attempt that this delivery is. */
  public static int attempt(RabbitMessage delivered) {
    String retried = delivered.header(RETRIED);
    long before = retried != null && retried.matches("\\d{1,9}") ? Long.parseLong(retried) : 0;
    return (int) Math.min(1_000_000_000, 1 + before + DeliveryLimit.timesReturned(delivered));
  }

  /** Prepares a retry for a wait queue, from which it expires back into its own queue. */
  public static RabbitMessage forRetry(RabbitMessage message, int attempts, Duration delay) {
    // With x-death headers, the broker could take the return for a cycle and drop the message.
    RabbitMessage clean = message.without(name -> BY_BROKER.matcher(name).matches());
    String millis = Long.toString(Math.min(delay.toMillis() + 1, Integer.MAX_VALUE));
    return withOrigin(clean, Map.of(RETRIED, Integer.toString(attempts)))
        .with(AmqpProperty.EXPIRATION, millis);
  }

  /** Makes a dead letter. Like the broker, it removes the expiration so that the letter stays. */
  public static RabbitMessage deadLetter(RabbitMessage message, FailureMarks marks) {
    return withOrigin(message, marks.headers()).with(AmqpProperty.EXPIRATION, null);
  }

  private static RabbitMessage withOrigin(RabbitMessage message, Map<String, String> marks) {
    Map<String, String> added = new TreeMap<>(marks);
    added.put(FROM_EXCHANGE, message.exchange());
    added.put(FROM_KEY, message.routingKey());
    return message.withHeaders(added);
  }

  /** A retry as it was on its first delivery. Any other message comes back as it is. */
  public static RabbitMessage beforeRetries(RabbitMessage message) {
    return message.header(RETRIED) == null ? message : withoutHistory(message);
  }

  /** A side's message as the router first saw it, so that a resend adds the same headers. */
  public static RabbitMessage beforeRouting(RabbitMessage message, RabbitSettings settings) {
    String user = message.header(Publication.USER_HEADER);
    String exchange = message.header(Publication.EXCHANGE_HEADER);
    boolean moved =
        settings.userId() == RabbitSettings.UserId.HEADER
            && user != null
            && AmqpProperty.isShort(user)
            && !message.wireProperties().has(AmqpProperty.USER_ID);
    RabbitMessage signed = moved ? message.with(AmqpProperty.USER_ID, user) : message;
    return exchange == null ? signed : signed.via(exchange, signed.routingKey());
  }

  static DeadLetter letter(String id, RabbitMessage deadLetter, RabbitSettings settings) {
    RabbitMessage message =
        beforeRouting(
            withoutHistory(firstAttempt(settings.topology().format(), deadLetter))
                .without(
                    name ->
                        FailureMarks.NAMES.contains(name) || Publication.DROPPED.contains(name)),
            settings);
    FailureMarks marks = FailureMarks.fromHeaders(deadLetter.headers());
    if (marks != null) {
      return marks.letter(id, message);
    }
    List<Map<?, ?>> deaths = deaths(deadLetter);
    if (deaths.isEmpty()) {
      return new DeadLetter(id, message, null, null, null);
    }
    Map<?, ?> last = deaths.get(0);
    int rejections =
        deaths.stream()
            .filter(death -> "rejected".equals(String.valueOf(death.get("reason"))))
            .mapToInt(death -> death.get("count") instanceof Number count ? count.intValue() : 1)
            .sum();
    // Laravel's driver publishes each retry anew, and rejects only the last attempt.
    int attempts = rejections + Objects.requireNonNullElse(LaravelHeader.attempts(deadLetter), 0);
    return new DeadLetter(
        id,
        message,
        last.get("time") instanceof Date time ? time.toInstant() : null,
        reason(String.valueOf(last.get("reason"))) + " " + last.get("queue"),
        attempts == 0 ? null : attempts,
        /* byBroker= */ true);
  }

  /** Resets the headers by which Laravel or Celery would end the job again at once. */
  private static RabbitMessage firstAttempt(Format format, RabbitMessage letter) {
    return switch (format) {
      case LARAVEL -> letter.revised(AttemptReset.reset(format, letter));
      case CELERY ->
          letter
              .revised(AttemptReset.reset(format, letter))
              .without(ReplayReset.CELERY_DEADLINE::equals);
      default -> letter;
    };
  }

  private static String reason(String code) {
    return switch (code) {
      case "rejected" -> "rejected by a consumer of";
      case "maxlen" -> "over the length limit of";
      case "delivery_limit" -> "over the delivery limit of";
      default -> code + " in";
    };
  }

  private static RabbitMessage withoutHistory(RabbitMessage message) {
    String exchange = message.header(FROM_EXCHANGE);
    String key = message.header(FROM_KEY);
    List<Map<?, ?>> deaths = deaths(message);
    if (key == null && !deaths.isEmpty()) {
      Map<?, ?> first = deaths.get(deaths.size() - 1);
      exchange = Objects.toString(first.get("exchange"), null);
      key =
          first.get("routing-keys") instanceof List<?> keys && !keys.isEmpty()
              ? String.valueOf(keys.get(0))
              : null;
    }
    RabbitMessage clean =
        message
            .without(name -> BY_WORKER.contains(name) || BY_BROKER.matcher(name).matches())
            .with(AmqpProperty.EXPIRATION, null);
    return exchange == null || key == null ? clean : clean.via(exchange, key);
  }

  /** The entries of the x-death header, newest first. */
  private static List<Map<?, ?>> deaths(RabbitMessage message) {
    List<Map<?, ?>> deaths = new ArrayList<>();
    for (Entry entry : message.wireProperties().headers().entries()) {
      if (entry.name().equals(DEATHS) && entry.decoded() instanceof List<?> list) {
        list.stream().filter(Map.class::isInstance).forEach(death -> deaths.add((Map<?, ?>) death));
      }
    }
    return deaths;
  }
}
