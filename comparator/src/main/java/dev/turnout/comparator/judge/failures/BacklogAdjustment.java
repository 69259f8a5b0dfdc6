package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.evidence.OutageDetector;
import dev.turnout.comparator.evidence.bins.AgeHistogram;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.messages.Side;
import java.util.Arrays;

/**
 * Keeps a backlog on both sides from hiding failures. Legacy's messages with no outcome may all
 * have failed, but that excuses the tested side only for as many as it has worked through itself.
 */
final class BacklogAdjustment {
  /** A smaller fraction of a bin is just the messages in flight, and no backlog. */
  private static final double LEAST_PART = 0.1;

  private static final long SLACK_MILLIS = 2000;

  private BacklogAdjustment() {}

  /** Whether legacy's latest outcome is later than nearly all of the side's newest failures. */
  static boolean isLegacyHeard(JudgedSide judged) {
    OutageDetector own = judged.evidence.activity(judged.side).outages;
    long heardUntil = judged.evidence.activity(Side.LEGACY).outages.lastAt();
    if (heardUntil >= own.lastAt()) {
      return true;
    }
    long from = own.lastAt() - judged.limits.window().toMillis();
    return own.failures(Math.max(from, heardUntil), own.lastAt())
        <= LEAST_PART * own.failures(from, own.lastAt());
  }

  /** Legacy's bins, assuming that messages still queued on both sides will end like the rest. */
  static BinSequence legacyAtEqualPace(JobTypeScope scope) {
    BinSequence tested = scope.tested();
    BinSequence legacy = scope.legacy();
    return legacy.map(
        i -> {
          int twin = tested.indexOf(legacy.start(i));
          boolean hasTwin = twin < tested.size() && tested.start(twin) == legacy.start(i);
          return hasTwin
              ? atPace(legacy.bin(i), tested.bin(twin), queued(legacy, i))
              : legacy.bin(i);
        });
  }

  /** Legacy's queued messages by age. Those far older than its usual wait are stuck instead. */
  private static double[] queued(BinSequence legacy, int index) {
    double[] silent = legacy.bin(index).slots(BinCounter.SILENT);
    if (silent.length == 0) {
      return silent;
    }
    long from = legacy.start(Math.max(0, index - 1));
    long waited = AgeHistogram.quantile(legacy.slots(BinCounter.HEARD, from, Long.MAX_VALUE), 0.98);
    return Arrays.copyOf(
        silent, Math.min(silent.length, AgeHistogram.of(Math.max(SLACK_MILLIS, 2 * waited)) + 1));
  }

  private static Bin atPace(Bin legacy, Bin tested, double[] queued) {
    double onLegacy = partOf(legacy, AgeHistogram.atLeast(queued, 0));
    double part = Math.min(onLegacy, partOf(tested, tested.total(BinCounter.SILENT)));
    if (part < LEAST_PART || part >= 1) {
      return legacy;
    }
    Bin reached = legacy.copy();
    for (int age = 0; age < queued.length; age++) {
      reached.add(BinCounter.SILENT, age, -queued[age] * part / onLegacy);
    }
    return new Bin().add(reached, 1 / (1 - part));
  }

  private static double partOf(Bin bin, double messages) {
    return new Proportion(messages, bin.total(BinCounter.FINISHED) + bin.unfinished()).rate();
  }
}
