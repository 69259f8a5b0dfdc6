package dev.turnout.comparator.evidence.bins;

import dev.turnout.comparator.evidence.LegacyBaseline;
import java.time.Duration;

/**
 * The fixed counters of a {@link Bin}. Do not rename them: a stored {@link LegacyBaseline} holds
 * their names. A counter's slots are groups of keys, except that those "by age" use {@link
 * AgeHistogram}.
 */
public enum BinCounter {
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

  /** Finished messages by age: when they ended, and when their outcome reached the store. */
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

  /** Messages that share their id with another message. */
  NAMESAKES,

  /** The sum of w(w - 1) over sampled messages of weight w. It measures what sampling lost. */
  SAMPLING,

  /** Messages that the shadow and a live side both finished, and those that ended differently. */
  PAIRS,

  DIFFERING_PAIRS,

  /** Pairs whose live side is the candidate. */
  RELEASE_PAIRS,

  /**
   * Pairs that differ because one side ran during a shared outage, and pairs that differ while both
   * sides failed more than usual. Slot 0 counts failures on the live side, slot 1 on the shadow.
   */
  OUTAGE_PAIRS,

  TROUBLED_PAIRS,

  /** Pairs that differ, but that later outcomes may yet explain by an outage. */
  UNDECIDED_PAIRS,

  EFFECTS,
  DIFFERING_EFFECTS,

  /** The new consumer's effects from a time when the side it is compared with reported none. */
  UNCOMPARED_EFFECTS,

  /** The successful messages whose effects were counted, and those whose rows were. */
  EFFECTS_COUNTED,

  ROWS_COUNTED,

  /** The failed messages whose effects were counted. */
  FAILED_EFFECTS_COUNTED,

  /** Rows that both sides gave in their outcomes. */
  ROWS,

  DIFFERING_ROWS,

  /** Replays with no final outcome, and replays that failed where the live side succeeded. */
  OPEN_REPLAYS,

  FAILED_REPLAYS,
  /**
   * Rewound messages whose changes were compared, those that differ, and those that could not be.
   */
  CHANGES,
  DIFFERING_CHANGES,
  NOT_COMPARABLE,
  /** Finished messages with an attempt that has no outcome. */
  ATTEMPT_GAPS;

  /** The name of the counter of finished messages with an attempt slower than {@code limit}. */
  public static String slowerThan(Duration limit) {
    return "slower than " + limit.toMillis();
  }
}
