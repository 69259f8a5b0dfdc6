package dev.turnout.comparator.guard;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.evidence.Activity;
import dev.turnout.comparator.evidence.Baseline;
import dev.turnout.comparator.evidence.MessageResult;
import dev.turnout.comparator.evidence.MessageSummary;
import dev.turnout.comparator.evidence.ResultReader;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.evidence.Summariser;
import dev.turnout.comparator.evidence.Tally;
import dev.turnout.comparator.join.Names;
import dev.turnout.comparator.join.Trail;
import dev.turnout.comparator.judge.Attendance;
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
 * earlier ones added up in a {@link Tally}.
 */
final class Memory {
  private static final long WAIT_FOR_OUTCOME = Duration.ofHours(24).toMillis();
  private static final long WAIT_WHEN_FULL = Duration.ofHours(1).toMillis();

  /** A finished message is kept at least this long, so that its copy can reach the ledger. */
  private static final long LEAST_HELD = Duration.ofSeconds(5).toMillis();

  private static final int BYTES_PER_BIN = 8 << 10;

  final Activity activity;
  final Sampling sample = new Sampling();
  final Recent recent = new Recent(sample);
  final ProneKeys proneKeys;

  /** How long a finished message is kept, in case a repeat or a later outcome arrives. */
  final long span;

  private final RouteConfig route;
  private final Step step;
  private final long budget;
  private final Summariser summariser;
  private final Tally settled;
  private final Trail trail = new Trail();
  private final Map<Side, Long> versionSince = new EnumMap<>(Side.class);
  private KeyCensus census = new KeyCensus();

  Memory(RouteConfig route, Step step, Baseline baseline, long budget, Names names) {
    this.route = route;
    this.step = step;
    this.budget = budget;
    span = route.abort().window().plus(route.abort().maturity()).toMillis();
    long since = step.since().toEpochMilli();
    Span period = new Span(since, since, since, true);
    ResultReader reader = new ResultReader(route, names);
    activity = new Activity(route, names, reader, period, true);
    summariser = new Summariser(route, reader, activity);
    settled = new Tally(route, activity, baseline, period, (int) (budget / BYTES_PER_BIN));
    proneKeys = new ProneKeys(budget);
  }

  KeyCensus census() {
    return census;
  }

  /** Adds up all messages so far. The result is valid until more evidence is read. */
  Tally tally(long now) {
    followVersions();
    recent.all().forEach(held -> retire(held, now, WAIT_FOR_OUTCOME));
    Tally all = settled.copy();
    recent
        .all()
        .forEach(held -> all.add(summary(held), held.weight(), held.firstOfKey, now, false));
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
        for (Held held : recent.all()) {
          held.summary = null;
          held.inCensus &= side != step.side();
        }
      }
    }
  }

  /** Call it in the ledger's order, because it also records each key's first message. */
  private MessageSummary summary(Held held) {
    if (held.summary != null) {
      return held.summary;
    }
    MessageSummary summary = summariser.summarise(trail.of(held.entries()), settled::counts);
    for (MessageResult live : summary.results()) {
      if (live.side() == Side.SHADOW || !live.judged() || live.key() == 0) {
        continue;
      }
      if (!held.inCensus) {
        held.inCensus = settled.counts(live);
        held.firstOfKey = held.inCensus && census.add(live.key());
      }
      if (live.side() == Side.LEGACY && live.finished() && !held.inProneKeys) {
        held.inProneKeys = true;
        proneKeys.add(live.key(), live.failed());
      }
    }
    held.summary = summary;
    return summary;
  }

  /** Moves a message into the tally once its evidence has stopped, later if an outcome is due. */
  private void retire(Held held, long now, long patience) {
    long silence = now - held.touchedAt;
    if (silence > span + (summary(held).isOpen() ? patience : 0)
        && (!differs(summary(held))
            || silence > Tally.PATIENCE * route.abort().maturity().toMillis())) {
      settle(held, now);
    }
  }

  private void settle(Held held, long now) {
    settled.add(summary(held), held.weight(), held.firstOfKey, now, true);
    recent.drop(held);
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
    for (Held held : recent.all()) {
      MessageSummary summary = summary(held);
      if (recent.bytes() > enough
          && now - held.touchedAt >= LEAST_HELD
          && !summary.isOpen()
          && !differs(summary)) {
        settle(held, now);
      } else {
        retire(held, now, WAIT_WHEN_FULL);
      }
    }
    while (recent.bytes() > budget - budget / 8) {
      sample.halve(recent.largestStratum(), now);
      recent.all().forEach(held -> thin(held, now));
    }
    trim(now);
  }

  /** A pair that differs is kept longer, because an outage that explains it may show later. */
  private static boolean differs(MessageSummary summary) {
    return summary.pair() != null && summary.pair().differs();
  }

  /** Drops a message or raises its weight to fit the sample. A compared pair is never dropped. */
  private void thin(Held held, long now) {
    int power = sample.power(held.stratum);
    MessageSummary summary = summary(held);
    if (held.power < power && summary.pair() != null && !summary.isOpen()) {
      settle(held, now);
    } else if (held.level < power) {
      recent.drop(held);
    } else {
      held.power = Math.max(held.power, power);
    }
  }

  void tidy(long now) {
    sample.review(now, span, budget);
    trim(now);
  }

  private void trim(long now) {
    AbortLimits limits = route.abort();
    Duration longest =
        requireNonNullElse(limits.queueAge(), Duration.ZERO)
            .plus(Attendance.reach(limits))
            .plus(limits.maturity().multipliedBy(Tally.PATIENCE));
    activity.compact(now - span - longest.toMillis());
  }

  void write(DataOutput out) throws IOException {
    sample.write(out);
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
    sample.read(in, savedAt);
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
