package dev.turnout.messages.formats;

import dev.turnout.messages.encoding.EncodedValue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The key of a unique job's lock in Laravel's context, which the jobs it dispatches inherit. */
final class LaravelLockKey {
  /** Any other name is a display name or its hash, which could be this job's. */
  private static final Pattern OF_CLASS =
      Pattern.compile("s:\\d+:\"laravel_unique_job:(\\w+(?:\\\\\\w+)++):");

  private LaravelLockKey() {}

  /** Whether there is a key, and it does not name another class than the payload's job. */
  static boolean mayBeOwn(EncodedValue key, EncodedValue payload) {
    if (!key.isSet()) {
      return false;
    }
    Matcher named = OF_CLASS.matcher(String.valueOf(key.text()));
    return !named.lookingAt()
        || named.group(1).equals(payload.get("data").get("commandName").text())
        || named.group(1).equals(payload.get("displayName").text());
  }
}
