package dev.turnout.comparator.evidence;

import java.time.Duration;

/**
 * What a {@link Bin} counts. A stored {@link Baseline} holds their names, so those do not change.
 * The slots of a count are groups of keys, unless it says that they are {@link Ages}.
 */
public enum Event {
  FINISHED,
  FAILED,

  /** Finished messages of keys that fail often on legacy, and those of them that failed. */
  PRONE,

  PRONE_FAILED,

  /** How many of those would have failed at their keys' rates on legacy. */
  PRONE_EXPECTED,

  /** Unfinished messages by age: those with no attempt reported, and those being retried. */
  SILENT,

  RETRYING,

  /** Finished messages by age: when they ended, and when the store heard of that. */
  ENDED,

  HEARD,

  /** Finished messages with a duration, the sum of the durations, and that of their logarithms. */
  TIMED,

  MILLIS,
  LOG_MILLIS,

  /** Finished messages that were their key's first, and those of them that failed. */
  FIRST,

  FIRST_FAILED,

  /** Final outcomes that name no message. */
  ANONYMOUS,

  /** Messages whose id another message has too. */
  NAMESAKES,

  /** The sum of w(w - 1) over messages that stand for w each, which measures what sampling lost. */
  SAMPLING,

  /** Messages that the shadow and a live side both finished, and those that ended differently. */
  PAIRS,

  DIFFERING_PAIRS,

  /** Pairs whose live side is the candidate. */
  RELEASE_PAIRS,

  /**
   * Pairs that differ because one ran in a shared outage, and those that differ while both sides
   * were failing more than usual. The second slot has those that failed on the shadow.
   */
  OUTAGE_PAIRS,

  TROUBLED_PAIRS,

  /** Pairs that differ, and for which an outage may yet show. */
  UNDECIDED_PAIRS,

  EFFECTS,
  DIFFERING_EFFECTS,

  /** The new consumer's effects from a time when the side that it is set against reported none. */
  UNCOMPARED_EFFECTS,

  /** The successful messages whose effects were counted, and those whose rows were. */
  EFFECTS_COUNTED,

  ROWS_COUNTED,

  /** The failed messages whose effects were. */
  FAILED_EFFECTS_COUNTED,

  /** Rows that both sides gave in their outcomes. */
  ROWS,

  DIFFERING_ROWS,

  /** Replays with no final outcome, and those that failed where the live side succeeded. */
  OPEN_REPLAYS,

  FAILED_REPLAYS;

  /** The name under which a bin counts finished messages with an attempt that took longer. */
  public static String slowerThan(Duration limit) {
    return "slower than " + limit.toMillis();
  }
}
