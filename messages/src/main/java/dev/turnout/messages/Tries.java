package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resets the count of attempts that a framework keeps inside a message. */
public final class Tries {
  /** The header in which Laravel's RabbitMQ driver counts attempts. */
  private static final String LARAVEL_HEADER = "laravel";

  private static final String CELERY_COUNT = "retries";
  private static final String SYMFONY_HEADER =
      SymfonyFormat.STAMP_HEADER + SymfonyFormat.REDELIVERY;

  private Tries() {}

  /** The edit that makes the message a first attempt. Null if it is one, or cannot be read. */
  public static @Nullable Revision restore(Format format, Message message) {
    try {
      Revision revision =
          switch (format) {
            case LARAVEL -> laravel(message);
            case SYMFONY -> symfony(message);
            case CELERY -> celery(message);
            // Sidekiq's count is absent on the first attempt, and 0 on the second.
            case SIDEKIQ ->
                Revision.ofBody(JsonMembers.replace(message.body(), "retry_count", any -> "null"));
            default -> Revision.ofBody(message.body());
          };
      boolean same =
          revision.removed().isEmpty()
              && revision.changed().isEmpty()
              && Arrays.equals(revision.body(), message.body());
      return same ? null : revision;
    } catch (Unreadable e) {
      return null;
    }
  }

  static byte[] withoutLaravels(byte[] payload) {
    return JsonMembers.replace(payload, "attempts", any -> "0");
  }

  private static Revision laravel(Message message) {
    String counted = message.header(LARAVEL_HEADER);
    boolean tried = counted != null && counted.matches("\\W*attempts\\W+[1-9]\\d*\\W*");
    return new Revision(
        withoutLaravels(message.body()), tried ? Set.of(LARAVEL_HEADER) : Set.of(), Map.of());
  }

  /** Kombu's wrapper is left alone: there a retry returns to the source, and is routed anew. */
  private static Revision celery(Message message) {
    if (message.header("task") == null) {
      return Revision.ofBody(JsonMembers.replace(message.body(), CELERY_COUNT, any -> "0"));
    }
    String retries = message.header(CELERY_COUNT);
    boolean tried = retries != null && !retries.equals("0");
    return new Revision(message.body(), tried ? Set.of(CELERY_COUNT) : Set.of(), Map.of());
  }

  private static Revision symfony(Message message) {
    Message wrapped = message.header("type") == null ? SymfonyWrapper.open(message.body()) : null;
    Message inner = wrapped == null ? message : wrapped;
    Failure fresh = SymfonyFailure.read(inner.body(), inner.headers());
    Set<String> removed = new HashSet<>(inner.headers().keySet());
    removed.removeAll(fresh.headers().keySet());
    if (wrapped == null) {
      return new Revision(fresh.body(), removed, packedStamps(message));
    }
    boolean same = removed.isEmpty() && Arrays.equals(fresh.body(), inner.body());
    return Revision.ofBody(
        same ? message.body() : SymfonyWrapper.replacing(message.body(), fresh.message()));
  }

  /** On SQS the stamps share one attribute, in which the list of retries is emptied. */
  private static Map<String, String> packedStamps(Message message) {
    String packed = message.header(SymfonyFormat.SQS_HEADERS);
    if (packed == null) {
      return Map.of();
    }
    byte[] edited = JsonMembers.replace(packed.getBytes(UTF_8), SYMFONY_HEADER, any -> "\"[]\"");
    String fresh = new String(edited, UTF_8);
    return fresh.equals(packed) ? Map.of() : Map.of(SymfonyFormat.SQS_HEADERS, fresh);
  }
}
