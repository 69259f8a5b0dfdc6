package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Work.MINUTE;
import static dev.turnout.bench.verdicts.Work.NEVER;
import static java.util.Objects.requireNonNull;

import dev.turnout.bench.ManualClock;
import dev.turnout.bench.verdicts.TrialResult.Cause;
import dev.turnout.bench.verdicts.TrialResult.Opinion;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.rollout.control.RolloutSimulator;
import dev.turnout.rollout.control.RolloutSimulator.Position;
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
final class TrialRunner {
  private static final long START = Instant.parse("2026-01-05T00:00:00Z").toEpochMilli();

  /** Evidence reaches the store, and queues are read, this many times between two judgements. */
  private static final int FLUSHES = 4;

  /** How long a fault that has shown at share 100 may go on passing. */
  private static final long GRACE = 15 * MINUTE;

  /** How long a run goes on when nothing more is expected, and when something still may come. */
  private static final long STAY = 40 * MINUTE;

  private static final long LONG_STAY = 240 * MINUTE;

  private final VerdictTrial trial;
  private final Kind kind;
  private final Config config;
  private final RouteConfig route;
  private final ManualClock clock;
  private final Store store;
  private final ShopDatabase shop;
  private final EvidenceFeed feed;
  private final Consumers consumers;
  private final FaultOracle witness;
  private final SimulatedTraffic traffic;
  private final Onset.Moment onset;
  private long now = START;
  private long stepSince = START;
  private long shownAt = NEVER;
  private int share = -1;

  private TrialRunner(
      VerdictTrial trial, Config config, ManualClock clock, Store store, ShopDatabase shop) {
    this.trial = trial;
    this.config = config;
    this.clock = clock;
    this.store = store;
    this.shop = shop;
    kind = trial.kind();
    route = requireNonNull(config.routes().get(RouteFile.ROUTE));
    SplittableRandom random = new SplittableRandom(trial.toString().hashCode());
    onset = kind.onset.draw(kind.steps(trial.setup()), kind.hold.toMillis(), random);
    feed = new EvidenceFeed(store, trial);
    consumers = new Consumers(kind, random.split());
    witness = new FaultOracle(kind);
    traffic = new SimulatedTraffic(kind, random, consumers, feed, shop, witness);
  }

  static TrialResult play(VerdictTrial trial) {
    ManualClock clock = new ManualClock(START);
    try (MemoryFolder folder = new MemoryFolder()) {
      Config config = RouteFile.load(trial, folder.path());
      try (Store store = new Store(config.store(), Duration.ofMinutes(1), clock);
          ShopDatabase shop = new ShopDatabase(trial.kind().rows, folder.path())) {
        return new TrialRunner(trial, config, clock, store, shop).play();
      }
    } catch (IOException | SQLException | RuntimeException e) {
      throw new IllegalStateException(trial + " could not be played", e);
    }
  }

  private TrialResult play() throws SQLException {
    RolloutSimulator simulator = new RolloutSimulator(store, new Guard(store, Runnable::run));
    feed.flush(now);
    Position position = simulator.advance(route);
    while (true) {
      if (percent(position) != share) {
        startStep(percent(position));
      }
      flow(route.split().withShare(position.share()).withMirror(position.mirror()));
      position = simulator.advance(route);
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

  private TrialResult ending(Cause cause, Judgement judgement) {
    Period step = Period.since(Instant.ofEpochMilli(stepSince));
    RouteReport report =
        requireNonNull(
            new ReportGenerator(config, store)
                .report(List.of(route.name()), step, false)
                .routes()
                .get(route.name()));
    return new TrialResult(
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
