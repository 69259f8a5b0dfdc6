package dev.turnout.comparator.evidence;

import java.time.Duration;

/**
 * The names of what a {@link Bin} counts. A stored {@link Baseline} holds them, so they do not
 * change. The slots of a count are groups of keys, unless it says that they are {@link Ages}.
 */
public final class Event {
  public static final String FINISHED = "finished";
  public static final String FAILED = "failed";

  /** Finished messages of keys that fail often on legacy, and those of them that failed. */
  public static final String PRONE = "prone";

  public static final String PRONE_FAILED = "prone failed";

  /** How many of those would have failed at their keys' rates on legacy. */
  public static final String PRONE_EXPECTED = "prone expected";

  /** Unfinished messages by age: those with no attempt reported, and those being retried. */
  public static final String SILENT = "silent";

  public static final String RETRYING = "retrying";

  /** Finished messages by age: when they ended, and when the store heard of that. */
  public static final String ENDED = "ended";

  public static final String HEARD = "heard";

  /** Finished messages with a duration, the sum of the durations, and that of their logarithms. */
  public static final String TIMED = "timed";

  public static final String MILLIS = "millis";
  public static final String LOG_MILLIS = "log millis";

  /** Finished messages that were their key's first, and those of them that failed. */
  public static final String FIRST = "first";

  public static final String FIRST_FAILED = "first failed";

  /** Final outcomes that name no message. */
  public static final String ANONYMOUS = "anonymous";

  /** Messages whose id another message has too. */
  public static final String NAMESAKES = "namesakes";

  /** The sum of w(w - 1) over messages that stand for w each, which measures what sampling lost. */
  public static final String SAMPLING = "sampling";

  /** Messages that the shadow and a live side both finished, and those that ended differently. */
  public static final String PAIRS = "pairs";

  public static final String DIFFERING_PAIRS = "differing pairs";

  /** Pairs whose live side is the candidate. */
  public static final String RELEASE_PAIRS = "release pairs";

  /** Pairs that differ while both sides were failing, and those for which that may yet show. */
  public static final String OUTAGE_PAIRS = "outage pairs";

  public static final String UNDECIDED_PAIRS = "undecided pairs";

  public static final String EFFECTS = "effects";
  public static final String DIFFERING_EFFECTS = "differing effects";

  /** Rows that both sides gave in their outcomes. */
  public static final String ROWS = "rows";

  public static final String DIFFERING_ROWS = "differing rows";

  /** Replays with no final outcome, and those that failed where the live side succeeded. */
  public static final String OPEN_REPLAYS = "open replays";

  public static final String FAILED_REPLAYS = "failed replays";

  private Event() {}

  /** Finished messages with an attempt that took longer. */
  public static String slowerThan(Duration limit) {
    return "slower than " + limit.toMillis();
  }
}
