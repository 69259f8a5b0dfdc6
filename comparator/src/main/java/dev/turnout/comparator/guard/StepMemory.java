package dev.turnout.comparator.guard;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.EvidenceTally;
import dev.turnout.comparator.evidence.LegacyBaseline;
import dev.turnout.comparator.evidence.RouteActivity;
import dev.turnout.comparator.evidence.summary.MessageResult;
import dev.turnout.comparator.evidence.summary.MessageSummariser;
import dev.turnout.comparator.evidence.summary.MessageSummary;
import dev.turnout.comparator.evidence.summary.ResultReader;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.judge.queues.ConsumerPresence;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Holds the guard's evidence for a step within a fixed size: recent messages one by one, and
 * earlier ones added up in a {@link EvidenceTally}.
 */
final class StepMemory {
  private static final long WAIT_FOR_OUTCOME = Duration.ofHours(24).toMillis();
  private static final long WAIT_WHEN_FULL = Duration.ofHours(1).toMillis();

  /** A finished message is kept at least this long, so that its copy can reach the ledger. */
  private static final long LEAST_HELD = Duration.ofSeconds(5).toMillis();

  private static final int BYTES_PER_BIN = 8 << 10;

  final RouteActivity activity;
  final RecentMessages recent = new RecentMessages();
  final FailureProneKeys proneKeys;

  /** How long a finished message is kept, in case a repeat or a later outcome arrives. */
  final long span;

  private final RouteConfig route;
  private final Step step;
  private final long budget;
  private final MessageSummariser summariser;
  private final EvidenceTally settled;
  private final MessageHistory history = new MessageHistory();
  private final Map<Side, Long> versionSince = new EnumMap<>(Side.class);
  private KeyCensus census = new KeyCensus();

  StepMemory(RouteConfig route, Step step, LegacyBaseline baseline, long budget, NameTable names) {
    this.route = route;
    this.step = step;
    this.budget = budget;
    span = route.abort().window().plus(route.abort().maturity()).toMillis();
    long since = step.since().toEpochMilli();
    EvidenceSpan period = new EvidenceSpan(since, since, since, true);
    ResultReader reader = new ResultReader(route, names);
    activity = new RouteActivity(route, names, reader, period, true);
    summariser = new MessageSummariser(route, reader, activity);
    settled = new EvidenceTally(route, activity, baseline, period, (int) (budget / BYTES_PER_BIN));
    proneKeys = new FailureProneKeys(budget);
  }

  KeyCensus census() {
    return census;
  }

  /** Adds up all messages so far. The result is valid until more evidence is read. */
  EvidenceTally tally(long now) {
    followVersions();
    recent.all().forEach(tracked -> retire(tracked, now, WAIT_FOR_OUTCOME));
    EvidenceTally all = settled.copy();
    recent
        .all()
        .forEach(
            tracked -> all.add(summary(tracked), tracked.weight(), tracked.firstOfKey, now, false));
    return all;
  }

  /** Discards a side's evidence when its consumer's version changes. */
  private void followVersions() {
    for (Side side : List.of(Side.CANDIDATE, Side.SHADOW)) {
      long since = activity.of(side).versions.present().since();
      if (since != versionSince.getOrDefault(side, Long.MIN_VALUE)) {
        versionSince.put(side, since);
        settled.clear(side);
        census = side == step.side() ? new KeyCensus() : census;
        for (TrackedMessage tracked : recent.all()) {
          tracked.summary = null;
          tracked.inCensus &= side != step.side();
        }
      }
    }
  }

  /** Call it in the ledger's order, because it also records each key's first message. */
  private MessageSummary summary(TrackedMessage tracked) {
    if (tracked.summary != null) {
      return tracked.summary;
    }
    MessageSummary summary = summariser.summarise(history.of(tracked.entries()), settled::counts);
    for (MessageResult live : summary.results()) {
      if (live.side() == Side.SHADOW || !live.judged() || live.key() == 0) {
        continue;
      }
      if (!tracked.inCensus) {
        tracked.inCensus = settled.counts(live);
        tracked.firstOfKey = tracked.inCensus && census.add(live.key());
      }
      if (live.side() == Side.LEGACY && live.finished() && !tracked.inProneKeys) {
        tracked.inProneKeys = true;
        proneKeys.add(live.key(), live.failed());
      }
    }
    tracked.summary = summary;
    return summary;
  }

  /** Moves a message into the tally once its evidence has stopped, later if an outcome is due. */
  private void retire(TrackedMessage tracked, long now, long patience) {
    long silence = now - tracked.touchedAt;
    if (silence > span + (summary(tracked).isOpen() ? patience : 0)
        && (!differs(summary(tracked))
            || silence > EvidenceTally.PATIENCE * route.abort().maturity().toMillis())) {
      settle(tracked, now);
    }
  }

  private void settle(TrackedMessage tracked, long now) {
    settled.add(summary(tracked), tracked.weight(), tracked.firstOfKey, now, true);
    recent.drop(tracked);
  }

  /**
   * Shrinks to well below the budget, so that it is seldom needed. Finished messages are added to
   * the tally first, which loses nothing. Only messages still in flight are ever sampled.
   */
  void makeRoom(long now) {
    if (recent.bytes() <= budget) {
      return;
    }
    followVersions();
    long enough = budget - budget / 4;
    for (TrackedMessage tracked : recent.all()) {
      MessageSummary summary = summary(tracked);
      if (recent.bytes() > enough
          && now - tracked.touchedAt >= LEAST_HELD
          && !summary.isOpen()
          && !differs(summary)) {
        settle(tracked, now);
      } else {
        retire(tracked, now, WAIT_WHEN_FULL);
      }
    }
    while (recent.bytes() > budget - budget / 8) {
      recent.sample.halve(recent.largestStratum(), now);
      recent.all().forEach(tracked -> thin(tracked, now));
    }
    trim(now);
  }

  /** A pair that differs is kept longer, because an outage that explains it may show later. */
  private static boolean differs(MessageSummary summary) {
    return summary.pair() != null && summary.pair().differs();
  }

  /** Drops a message or raises its weight to fit the sample. A compared pair is never dropped. */
  private void thin(TrackedMessage tracked, long now) {
    int power = recent.sample.power(tracked.stratum);
    MessageSummary summary = summary(tracked);
    if (tracked.power < power && summary.pair() != null && !summary.isOpen()) {
      settle(tracked, now);
    } else if (tracked.level < power) {
      recent.drop(tracked);
    } else {
      tracked.power = Math.max(tracked.power, power);
    }
  }

  void tidy(long now) {
    recent.sample.review(now, span, budget);
    trim(now);
  }

  private void trim(long now) {
    AbortLimits limits = route.abort();
    Duration longest =
        requireNonNullElse(limits.queueAge(), Duration.ZERO)
            .plus(ConsumerPresence.reach(limits))
            .plus(limits.maturity().multipliedBy(EvidenceTally.PATIENCE));
    activity.compact(now - span - longest.toMillis());
  }

  void write(DataOutput out) throws IOException {
    recent.sample.write(out);
    recent.write(out);
    settled.write(out);
    activity.write(out);
    census.write(out);
    proneKeys.write(out);
    for (Side side : Side.values()) {
      out.writeLong(versionSince.getOrDefault(side, Long.MIN_VALUE));
    }
  }

  void read(DataInput in, long savedAt) throws IOException {
    recent.sample.read(in, savedAt);
    recent.read(in);
    settled.read(in);
    activity.read(in);
    census.read(in);
    proneKeys.read(in);
    for (Side side : Side.values()) {
      versionSince.put(side, in.readLong());
    }
  }
}
