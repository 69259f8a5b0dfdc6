package dev.turnout.brokers.sqs.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One received message, for as long as it is hidden from others. Guarded by {@link
 * VisibilityLeases}.
 */
public final class VisibilityLease {
  /** SQS hides a message for at most 12 hours from its receive. */
  private static final Duration LONGEST = Duration.ofHours(12).minusMinutes(1);

  public final SqsMessage message;
  private final long end = System.nanoTime() + LONGEST.toNanos();

  /** The newest receipt handle. A delete with an older one may succeed and do nothing. */
  String handle;

  /** When the next heartbeat, or the next try at settling, is due, on {@link System#nanoTime}. */
  long due;

  /** When SQS may show the message again. */
  long expires;

  boolean settled;

  /** If it is settled by going back to the queue, how long it stays hidden there; else null. */
  @Nullable Duration postponement;

  boolean lost;

  /** Whether a call to SQS about this message is under way. */
  boolean busy;

  VisibilityLease(SqsMessage message, String handle, Duration visibility) {
    this.message = message;
    this.handle = handle;
    renewed(System.nanoTime(), visibility);
  }

  /** The next heartbeat comes after a third, which leaves time to repeat one that fails. */
  void renewed(long since, Duration visibility) {
    due = since + visibility.toNanos() / 3;
    expires = since + Math.min(visibility.toNanos() * 9 / 10, end - since);
  }

  /** Rounds the delay up to whole seconds, and caps it at what is left of SQS's 12 hours. */
  void postpone(Duration delay) {
    long left = Math.max(0, Duration.ofNanos(end - System.nanoTime()).toSeconds());
    postponement = Duration.ofSeconds(Math.min(left, delay.plusNanos(999_999_999).toSeconds()));
  }
}
