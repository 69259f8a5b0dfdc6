package dev.turnout.comparator.evidence;

/**
 * A period as it stands at one moment. Times are epoch milliseconds.
 *
 * @param open whether it runs up to now
 */
public record Span(long from, long to, long now, boolean open) {
  /** Readings this close to a moment stand for it. */
  public static final long SLACK_MILLIS = 30_000;

  public boolean contains(long time) {
    return time >= from && (open || time < to);
  }
}
