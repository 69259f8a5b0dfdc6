package dev.turnout.messages.formats;

import dev.turnout.messages.encoding.JsonMemberEditor;
import dev.turnout.messages.encoding.JsonSelection;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.Scalars;
import java.time.Instant;
import java.util.Map;

/** Resets a failed Laravel payload as {@code queue:retry} does, and keeps every other byte. */
final class LaravelFailure {
  private LaravelFailure() {}

  static FailedMessage read(byte[] body, Map<String, String> headers, Instant now) {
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
