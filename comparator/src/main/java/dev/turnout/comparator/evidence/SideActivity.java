package dev.turnout.comparator.evidence;

import dev.turnout.config.AbortLimits;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** One side's counts of single entries, taken before messages are joined or sampled. */
public final class SideActivity {
  private static final long OUTAGES_KEPT = Duration.ofHours(6).toMillis();

  /** Messages sent to the side. The next two count the attempts and failures that it reported. */
  public final TimedCounts sends = new TimedCounts();

  public final TimedCounts reports = new TimedCounts();
  public final TimedCounts failures = TimedCounts.byTheMinute();

  /** Messages meant for the side that did not reach it: fallbacks, or skipped copies. */
  public final TimedCounts notDelivered = new TimedCounts();

  /** Messages that limits apply to, but that no outcome can be matched to. */
  public final TimedCounts untracked = new TimedCounts();

  /** Messages with no id that a rollback reclaimed from the side. */
  public final TimedCounts takenBack = new TimedCounts();

  /** Unreadable lines that may have been outcomes, by when they arrived. */
  public final TimedCounts suspectLines = new TimedCounts();

  public final TimedCounts deadLetters = new TimedCounts();
  public final VersionHistory versions;
  public final OutageDetector outages = new OutageDetector();

  long firstRouted = Long.MAX_VALUE;
  long lastRouted = Long.MIN_VALUE;

  /** The latest send in any entry so far, even outside the period. */
  long lastSent = Long.MIN_VALUE;

  long deadLettersReadAt = Long.MIN_VALUE;
  long finalOutcomes;
  long firstReported = Long.MAX_VALUE;
  long firstRows = Long.MAX_VALUE;
  long firstEffects = Long.MAX_VALUE;

  SideActivity(Duration maturity) {
    versions = new VersionHistory(maturity);
  }

  /** The side's first send in the period; {@link Long#MAX_VALUE} if it was sent nothing. */
  public long firstRouted() {
    return firstRouted;
  }

  public long lastRouted() {
    return lastRouted;
  }

  /** Whether sends outnumber final outcomes, or one came {@code millis} after the last outcome. */
  boolean owesOutcomes(long millis) {
    return lastRouted > outages.lastAt() + millis
        || sends.between(0, Long.MAX_VALUE) > finalOutcomes;
  }

  public boolean reportsRows() {
    return firstRows != Long.MAX_VALUE;
  }

  /**
   * The time from which the side's outcomes can be trusted to list its effects, or its rows. A hook
   * for them may be added in the middle of a period, and takes a while to reach every worker.
   */
  long reportsFrom(boolean effects, AbortLimits limits) {
    long first = effects ? firstEffects : firstRows;
    if (first == Long.MAX_VALUE) {
      return first;
    }
    return first - firstReported < limits.window().toMillis()
        ? Long.MIN_VALUE
        : first + limits.maturity().toMillis();
  }

  /** Whether its dead letters have been counted at all. */
  public boolean countsDeadLetters() {
    return deadLettersReadAt != Long.MIN_VALUE;
  }

  private List<TimedCounts> all() {
    return List.of(
        sends, reports, failures, notDelivered, untracked, takenBack, suspectLines, deadLetters);
  }

  void compact(long before) {
    all().forEach(counts -> counts.compact(before));
    outages.forget(before - OUTAGES_KEPT);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(firstRouted);
    out.writeLong(lastRouted);
    out.writeLong(lastSent);
    out.writeLong(deadLettersReadAt);
    out.writeLong(finalOutcomes);
    out.writeLong(firstReported);
    out.writeLong(firstRows);
    out.writeLong(firstEffects);
    versions.write(out);
    outages.write(out);
    for (TimedCounts counts : all()) {
      counts.write(out);
    }
  }

  void read(DataInput in) throws IOException {
    firstRouted = in.readLong();
    lastRouted = in.readLong();
    lastSent = in.readLong();
    deadLettersReadAt = in.readLong();
    finalOutcomes = in.readLong();
    firstReported = in.readLong();
    firstRows = in.readLong();
    firstEffects = in.readLong();
    versions.read(in);
    outages.read(in);
    for (TimedCounts counts : all()) {
      counts.read(in);
    }
  }
}
