package dev.turnout.messages;

import java.time.Instant;
import java.util.Map;

/** Resets a failed Laravel payload as {@code queue:retry} does, and keeps every other byte. */
final class LaravelFailure {
  private LaravelFailure() {}

  static Failure read(byte[] body, Map<String, String> headers, Instant now) {
    // An expired deadline is removed: a worker would fail the job without running it, and only PHP
    // can compute a new one.
    byte[] fresh =
        JsonMembers.replace(
            Tries.withoutLaravels(body),
            "retryUntil",
            deadline -> hasPassed(deadline, now) ? "null" : deadline);
    String made = JsonValue.read(body, Selection.NOTHING).get("attempts").text();
    return new Failure(fresh, headers, null, Scalars.count(made, 1), null, null);
  }

  private static boolean hasPassed(String deadline, Instant now) {
    return deadline.matches("-?\\d{1,18}") && Long.parseLong(deadline) <= now.getEpochSecond();
  }
}
