package dev.turnout.comparator.judge.queues;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.TimedCounts;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks that something consumes one side's queue. Many brokers count no consumers, and RabbitMQ
 * does not count a worker that polls, so a falling depth or an outcome also counts as a sign.
 */
public final class ConsumerPresence {
  private static final Duration UNWRITTEN = Duration.ofMinutes(5);

  private final EvidenceSpan span;
  private @Nullable SideReading last;
  private boolean drained;
  private long worstFrom;
  private long worstTo;

  /** {@code reports} holds the times at which the side reported any attempt. */
  public ConsumerPresence(Iterable<SideReading> readings, TimedCounts reports, EvidenceSpan span) {
    this.span = span;
    long from = 0;
    SideReading before = null;
    for (SideReading reading : readings) {
      long at = reading.at().toEpochMilli();
      if (!span.contains(at)) {
        continue;
      }
      boolean fell = before != null && reading.count() != null && depth(reading) < depth(before);
      drained |= fell;
      if (before == null
          || fell
          || !waits(before)
          || !waits(reading)
          || at - before.at().toEpochMilli() > 2 * EvidenceSpan.SLACK_MILLIS
          || reports.between(before.at().toEpochMilli(), at) > 0) {
        from = at;
      } else if (at - from > worstTo - worstFrom) {
        worstFrom = from;
        worstTo = at;
      }
      before = reading;
    }
    last = before;
  }

  private static long depth(SideReading reading) {
    return Objects.requireNonNullElse(reading.count(), 0L);
  }

  private static boolean waits(SideReading reading) {
    return depth(reading) > 0 && !reading.attended();
  }

  /** Whether the queue has a consumer now, or its depth fell in the period. */
  public boolean seen() {
    return drained || (isCurrent() && requireNonNull(last).attended());
  }

  private boolean isCurrent() {
    return last != null
        && last.count() != null
        && last.at().toEpochMilli() >= span.to() - EvidenceSpan.SLACK_MILLIS;
  }

  /** With no limit configured, only the candidate is checked, and only an abort is reported. */
  Optional<Check> judge(Side side, @Nullable Duration written) {
    long most = Objects.requireNonNullElse(written, UNWRITTEN).toMillis();
    CheckLimit limit = new CheckLimit("no_consumer", side, most / 1000.0, Check.Unit.SECONDS);
    long waited = worstTo - worstFrom;
    String seen =
        "Messages waited in the %s queue for %s with no sign of a consumer"
            .formatted(side.label(), ReportText.millis((double) waited));
    if (waited > most && (written != null || side == Side.CANDIDATE)) {
      return Optional.of(
          limit.between(
              worstFrom,
              worstTo,
              Verdict.ABORT,
              waited / 1000.0,
              seen + ", above " + limit.shown() + "."));
    }
    if (written == null) {
      return Optional.empty();
    }
    return Optional.of(
        isCurrent()
            ? limit.whole(Verdict.PASS, waited / 1000.0, seen + " at worst.")
            : limit.unknown("The " + side.label() + " queue has no recent reading."));
  }

  /** How far back readings must go for the limit to be reached. */
  public static Duration reach(AbortLimits limits) {
    return Objects.requireNonNullElse(limits.noConsumer(), UNWRITTEN)
        .plusMillis(2 * EvidenceSpan.SLACK_MILLIS)
        .plus(limits.every());
  }
}
