package dev.turnout.messages.formats;

import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.encoding.JsonMemberEditor;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message that failed for good, split into its framework's notes on the failure and a message
 * that can be sent again. A null component means that the framework did not note it.
 *
 * @param body with {@code headers}, the message reset to its first attempt
 * @param transport the Symfony transport on which it failed
 */
public record FailedMessage(
    byte[] body,
    Map<String, String> headers,
    @Nullable String reason,
    @Nullable Integer attempts,
    @Nullable Instant time,
    @Nullable String transport) {

  /**
   * Reads a Laravel payload, or a Symfony envelope without a transport's wrapper. Any other
   * message, and one that cannot be read, is returned unchanged.
   */
  public static FailedMessage read(Format format, byte[] body, Map<String, String> headers) {
    FailedMessage unmarked = new FailedMessage(body, headers, null, null, null, null);
    try {
      return switch (format) {
        case LARAVEL -> readLaravel(body, headers, Instant.now());
        case SYMFONY -> SymfonyFailure.read(body, headers);
        default -> unmarked;
      };
    } catch (UnreadableException e) {
      return unmarked;
    }
  }

  /** Like {@link #read}, for a {@linkplain Format#selfContainedBody self-contained body}. */
  public static FailedMessage readSelfContained(Format format, byte[] body) {
    Message inner = format.needsHeaders() ? SymfonyWrapper.open(body) : null;
    if (inner == null) {
      return read(format, body, Map.of());
    }
    FailedMessage failure = read(format, inner.body(), inner.headers());
    boolean same =
        Arrays.equals(failure.body, inner.body()) && failure.headers.equals(inner.headers());
    byte[] fresh = same ? body : SymfonyWrapper.around(failure.message());
    return new FailedMessage(
        fresh, Map.of(), failure.reason, failure.attempts, failure.time, failure.transport);
  }

  public Message message() {
    return new PlainMessage(body, headers, Map.of());
  }

  /** Resets the payload as {@code queue:retry} does, and keeps every other byte. */
  private static FailedMessage readLaravel(byte[] body, Map<String, String> headers, Instant now) {
    // An expired deadline is removed: a worker would fail the job without running it, and only PHP
    // can compute a new one.
    byte[] fresh =
        JsonMemberEditor.replace(
            AttemptReset.resetLaravelAttempts(body),
            "retryUntil",
            deadline -> hasPassed(deadline, now) ? "null" : deadline);
    String made = JsonValue.read(body, JsonSelection.NOTHING).get("attempts").text();
    return new FailedMessage(fresh, headers, null, Scalars.count(made, 1), null, null);
  }

  private static boolean hasPassed(String deadline, Instant now) {
    return deadline.matches("-?\\d{1,18}") && Long.parseLong(deadline) <= now.getEpochSecond();
  }
}
