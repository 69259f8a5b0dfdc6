package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Track;

/**
 * Keeps a backlog on both sides from hiding failures. Legacy's silent messages may all have failed,
 * but that excuses the tested side only as far as it has got with its own.
 */
final class Backlog {
  /** A smaller part of a bin is just the messages in flight. */
  private static final double LEAST_PART = 0.1;

  private Backlog() {}

  /** Legacy's messages, with those beyond the tested side's progress taken to go like the rest. */
  static Track legacyAtEqualPace(Scope scope) {
    Track tested = scope.tested();
    Track legacy = scope.legacy();
    return legacy.map(
        i -> {
          int twin = tested.indexOf(legacy.start(i));
          boolean hasTwin = twin < tested.size() && tested.start(twin) == legacy.start(i);
          return hasTwin ? atPace(legacy.bin(i), tested.bin(twin)) : legacy.bin(i);
        });
  }

  private static Bin atPace(Bin legacy, Bin tested) {
    double part = Math.min(silentPart(legacy), silentPart(tested));
    if (part < LEAST_PART || part >= 1) {
      return legacy;
    }
    Bin reached = legacy.copy();
    double[] silent = legacy.slots(Event.SILENT);
    for (int age = 0; age < silent.length; age++) {
      reached.add(Event.SILENT, age, -silent[age] * part / silentPart(legacy));
    }
    return new Bin().add(reached, 1 / (1 - part));
  }

  private static double silentPart(Bin bin) {
    return new Sample(bin.total(Event.SILENT), bin.total(Event.FINISHED) + bin.unfinished()).rate();
  }
}
