package dev.turnout.messages.formats;

import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.encoding.UnreadableException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a job may start, for frameworks that leave that to the worker and not to the broker.
 *
 * @param due null if it may start at once
 * @param expires null if it may start at any later time
 */
public record TimeLimits(@Nullable Instant due, @Nullable Instant expires) {
  static final TimeLimits NONE = new TimeLimits(null, null);

  /** A message that cannot be read has no limits. */
  public static TimeLimits of(Format format, Message message) {
    try {
      return switch (format) {
        case CELERY -> CeleryFormat.timeLimits(message.content());
        case LARAVEL -> LaravelFormat.timeLimits(message.content());
        default -> NONE;
      };
    } catch (UnreadableException e) {
      return NONE;
    }
  }

  public boolean hasExpired(Instant now) {
    return expires != null && !now.isBefore(expires);
  }

  /** How long a worker must leave the job alone. */
  public Duration untilDue(Instant now) {
    return due == null || !due.isAfter(now) || hasExpired(now)
        ? Duration.ZERO
        : Duration.between(now, due);
  }
}
