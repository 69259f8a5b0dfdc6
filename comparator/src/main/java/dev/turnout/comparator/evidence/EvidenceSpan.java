package dev.turnout.comparator.evidence;

/**
 * The period that is judged, and the time of judging, in epoch milliseconds.
 *
 * @param open whether the period runs up to now
 */
public record EvidenceSpan(long from, long to, long now, boolean open) {
  /** A reading this close to a moment counts as a reading at that moment. */
  public static final long SLACK_MILLIS = 30_000;

  public boolean contains(long time) {
    return time >= from && (open || time < to);
  }
}
