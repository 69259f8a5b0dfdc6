package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.encoding.JsonMemberEditor;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resets the count of attempts that a framework keeps inside a message. */
public final class AttemptReset {
  private static final String CELERY_COUNT = "retries";
  private static final String SYMFONY_HEADER =
      SymfonyFormat.STAMP_HEADER + SymfonyFormat.REDELIVERY;

  private AttemptReset() {}

  /** The edit that makes the message a first attempt. Null if it is one, or cannot be read. */
  public static @Nullable MessageEdit reset(Format format, Message message) {
    try {
      MessageEdit revision =
          switch (format) {
            case LARAVEL -> laravel(message);
            case SYMFONY -> symfony(message);
            case CELERY -> celery(message);
            // Sidekiq's count is absent on the first attempt, and 0 on the second.
            case SIDEKIQ ->
                MessageEdit.ofBody(
                    JsonMemberEditor.replace(message.body(), "retry_count", any -> "null"));
            default -> MessageEdit.ofBody(message.body());
          };
      boolean same =
          revision.removed().isEmpty()
              && revision.changed().isEmpty()
              && Arrays.equals(revision.body(), message.body());
      return same ? null : revision;
    } catch (UnreadableException e) {
      return null;
    }
  }

  static byte[] resetLaravelAttempts(byte[] payload) {
    return JsonMemberEditor.replace(payload, "attempts", any -> "0");
  }

  private static MessageEdit laravel(Message message) {
    Integer made = LaravelHeader.attempts(message);
    Set<String> removed = made != null && made > 0 ? Set.of(LaravelHeader.NAME) : Set.of();
    return new MessageEdit(resetLaravelAttempts(message.body()), removed, Map.of());
  }

  /** Kombu's wrapper is left alone: there a retry returns to the source, and is routed anew. */
  private static MessageEdit celery(Message message) {
    if (message.header("task") == null) {
      return MessageEdit.ofBody(JsonMemberEditor.replace(message.body(), CELERY_COUNT, any -> "0"));
    }
    String retries = message.header(CELERY_COUNT);
    boolean tried = retries != null && !retries.equals("0");
    return new MessageEdit(message.body(), tried ? Set.of(CELERY_COUNT) : Set.of(), Map.of());
  }

  private static MessageEdit symfony(Message message) {
    Message wrapped = message.header("type") == null ? SymfonyWrapper.open(message.body()) : null;
    Message inner = wrapped == null ? message : wrapped;
    FailedMessage fresh = SymfonyFailure.read(inner.body(), inner.headers());
    Set<String> removed = new HashSet<>(inner.headers().keySet());
    removed.removeAll(fresh.headers().keySet());
    if (wrapped == null) {
      return new MessageEdit(fresh.body(), removed, packedStamps(message));
    }
    boolean same = removed.isEmpty() && Arrays.equals(fresh.body(), inner.body());
    return MessageEdit.ofBody(
        same ? message.body() : SymfonyWrapper.replacing(message.body(), fresh.message()));
  }

  /** On SQS the stamps share one attribute, in which the list of retries is emptied. */
  private static Map<String, String> packedStamps(Message message) {
    String packed = message.header(SymfonyFormat.SQS_HEADERS);
    if (packed == null || SymfonyFailure.hasSignedHeaders(message.headers())) {
      return Map.of();
    }
    byte[] edited =
        JsonMemberEditor.replace(packed.getBytes(UTF_8), SYMFONY_HEADER, any -> "\"[]\"");
    String fresh = new String(edited, UTF_8);
    return fresh.equals(packed) ? Map.of() : Map.of(SymfonyFormat.SQS_HEADERS, fresh);
  }
}
