package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Work.MINUTE;
import static dev.turnout.bench.verdicts.Work.NEVER;
import static java.util.Objects.requireNonNull;

import dev.turnout.bench.HandClock;
import dev.turnout.bench.verdicts.Ending.Cause;
import dev.turnout.bench.verdicts.Ending.Opinion;
import dev.turnout.comparator.Comparison;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.rollout.Rehearsal;
import dev.turnout.rollout.Rehearsal.Position;
import dev.turnout.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Plays one trial through the real guard, plan and report, on a store of its own. */
final class Run {
  private static final long START = Instant.parse("2026-01-05T00:00:00Z").toEpochMilli();

  /** Evidence reaches the store, and queues are read, this many times between two judgements. */
  private static final int FLUSHES = 4;

  /** How long a fault that has shown at share 100 may go on passing. */
  private static final long GRACE = 15 * MINUTE;

  /** How long a run goes on when nothing more is expected, and when something still may come. */
  private static final long STAY = 40 * MINUTE;

  private static final long LONG_STAY = 240 * MINUTE;

  private final Trial trial;
  private final Kind kind;
  private final Config config;
  private final RouteConfig route;
  private final HandClock clock;
  private final Store store;
  private final Shop shop;
  private final Feed feed;
  private final Consumers consumers;
  private final Witness witness;
  private final Traffic traffic;
  private final Onset.Moment onset;
  private long now = START;
  private long stepSince = START;
  private long shownAt = NEVER;
  private int share = -1;

  private Run(Trial trial, Config config, HandClock clock, Store store, Shop shop) {
    this.trial = trial;
    this.config = config;
    this.clock = clock;
    this.store = store;
    this.shop = shop;
    kind = trial.kind();
    route = requireNonNull(config.routes().get(RouteFile.ROUTE));
    SplittableRandom random = new SplittableRandom(trial.toString().hashCode());
    onset = kind.onset.draw(kind.steps(trial.setup()), kind.hold.toMillis(), random);
    feed = new Feed(store, trial);
    consumers = new Consumers(kind, random.split());
    witness = new Witness(kind);
    traffic = new Traffic(kind, random, consumers, feed, shop, witness);
  }

  static Ending play(Trial trial) {
    HandClock clock = new HandClock(START);
    try (MemoryFolder folder = new MemoryFolder()) {
      Config config = RouteFile.load(trial, folder.path());
      try (Store store = new Store(config.store(), Duration.ofMinutes(1), clock);
          Shop shop = new Shop(trial.kind().rows, folder.path())) {
        return new Run(trial, config, clock, store, shop).play();
      }
    } catch (IOException | SQLException | RuntimeException e) {
      throw new IllegalStateException(trial + " could not be played", e);
    }
  }

  private Ending play() throws SQLException {
    Rehearsal rehearsal = new Rehearsal(store, new Guard(store, Runnable::run));
    feed.flush(now);
    Position position = rehearsal.advance(route);
    while (true) {
      if (percent(position) != share) {
        startStep(percent(position));
      }
      flow(route.split().withShare(position.share()).withMirror(position.mirror()));
      position = rehearsal.advance(route);
      Cause cause = causeToEnd(position);
      if (cause != null) {
        return ending(cause, requireNonNull(position.judgement()));
      }
    }
  }

  private void startStep(int reached) {
    share = reached;
    stepSince = now;
    traffic.startStep();
    if (consumers.onset() == NEVER && share >= onset.share()) {
      consumers.setOnset(now + onset.after());
    }
  }

  private void flow(Split split) throws SQLException {
    for (int flush = 0; flush < FLUSHES; flush++) {
      long from = now;
      now += kind.every.toMillis() / FLUSHES;
      clock.set(now);
      traffic.flow(from, now, split);
      shop.writeUntil(now);
      feed.flush(now);
      if (shownAt == NEVER && witness.hasShownBy(now)) {
        shownAt = now;
      }
    }
  }

  private @Nullable Cause causeToEnd(Position position) {
    if (position.latched() || position.frozen()) {
      return position.latched() ? Cause.ROLLED_BACK : Cause.FROZEN;
    }
    if (percent(position) > share) {
      return shownAt == NEVER ? null : Cause.CLIMBED;
    }
    Verdict verdict = requireNonNull(position.judgement()).verdict();
    if (share == 100) {
      return causeToEndAtTheTop(verdict);
    }
    // A plan that waits in spite of a pass may only be slow to prove the step.
    long patience = verdict == Verdict.PASS ? LONG_STAY : STAY;
    boolean clearlyHeld =
        now >= Math.max(shownAt, stepSince + kind.hold.toMillis()) + patience
            && traffic.wasPlenty(share > 0);
    return clearlyHeld || now >= START + kind.deadline.toMillis() ? Cause.HELD : null;
  }

  private @Nullable Cause causeToEndAtTheTop(Verdict verdict) {
    if (shownAt == NEVER) {
      return now >= stepSince + (kind.isBroken() ? LONG_STAY : STAY) ? Cause.FINISHED : null;
    }
    if (now < shownAt + GRACE) {
      return null;
    }
    if (verdict == Verdict.PASS) {
      return Cause.PASSED;
    }
    return now >= shownAt + GRACE + STAY ? Cause.HELD : null;
  }

  private Ending ending(Cause cause, Judgement judgement) {
    Period step = Period.since(Instant.ofEpochMilli(stepSince));
    RouteReport report =
        requireNonNull(
            new Comparison(config, store)
                .report(List.of(route.name()), step, false)
                .routes()
                .get(route.name()));
    return new Ending(
        trial,
        cause,
        (now - START) / MINUTE,
        share,
        minuteOf(consumers.onset()),
        minuteOf(shownAt),
        kind.isBroken() && !witness.hasMetTheFault(),
        new Opinion(judgement.verdict(), judgement.checks()),
        new Opinion(report.verdict(), report.checks()),
        judgement.promotion().detail());
  }

  private static OptionalLong minuteOf(long time) {
    return time == NEVER ? OptionalLong.empty() : OptionalLong.of((time - START) / MINUTE);
  }

  private static int percent(Position position) {
    return position.share().buckets() / 100;
  }
}
