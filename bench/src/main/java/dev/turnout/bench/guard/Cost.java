package dev.turnout.bench.guard;

import dev.turnout.bench.ManualClock;
import dev.turnout.bench.TrialFigures;
import dev.turnout.comparator.guard.Guard;
import dev.turnout.comparator.guard.Judgement;
import dev.turnout.comparator.guard.Step;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.router.Buckets;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockWriter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What a judgement costs on a real store, early and late in a step. */
final class Cost {
  static final String EARLY = "ms in hour 1";
  static final String LATE = "ms in the last hour";
  private static final int EVERY_SECONDS = 10;
  private static final int TIMED = 60;

  private Cost() {}

  /** Times are this thread's processor time, as means that include the checkpoints. */
  static TrialFigures of(int perSecond, int hours) throws IOException {
    Path folder = Files.createTempDirectory("turnout-guard");
    Config config = Blocks.config(folder);
    RouteConfig route = Blocks.route(folder);
    Instant now = Instant.now();
    ManualClock clock = new ManualClock(now.toEpochMilli());
    Step step = new Step(now, new Percent(1000), Percent.NONE);
    double[] millis = new double[hours * 3600 / EVERY_SECONDS];
    try (Store store = new Store(config.store(), Duration.ofMinutes(1), clock)) {
      Guard guard = new Guard(store);
      for (int look = 0; look < millis.length; look++) {
        store
            .evidence()
            .append(route.name(), traffic(look, now, perSecond * EVERY_SECONDS), List.of());
        now = now.plusSeconds(EVERY_SECONDS);
        clock.set(now.toEpochMilli());
        millis[look] = timed(guard, route, step, now);
      }
      return new TrialFigures()
          .with(EARLY, mean(millis, 3600 / EVERY_SECONDS))
          .with(LATE, mean(millis, millis.length))
          .with("ms after a restart", timed(new Guard(store), route, step, now))
          .with("checkpoint MB", store.checkpoints().get(route.name()).orElseThrow().length / 1e6);
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  private static List<Block> traffic(int look, Instant at, int messages) {
    BlockWriter blocks = new BlockWriter();
    for (int i = 0; i < messages; i++) {
      String id = look + "-" + i;
      Side side = Buckets.of("orders", id) < 1000 ? Side.CANDIDATE : Side.LEGACY;
      Blocks.routed(blocks, at.toEpochMilli(), side, id, id);
      Blocks.finished(blocks, at.toEpochMilli(), side, id, i % 200 == 0);
    }
    return blocks.drain();
  }

  private static double timed(Guard guard, RouteConfig route, Step step, Instant now) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadCpuTime();
    Judgement judgement = guard.judge(route, step, now);
    double millis = (threads.getCurrentThreadCpuTime() - before) / 1e6;
    if (now.isAfter(step.since().plusSeconds(600)) && judgement.verdict() != Verdict.PASS) {
      throw new IllegalStateException("A healthy route did not pass: " + judgement);
    }
    return millis;
  }

  private static double mean(double[] millis, int end) {
    return Arrays.stream(millis, end - TIMED, end).average().orElseThrow();
  }
}
