package dev.turnout.bench.verdicts;

import java.util.List;
import java.util.Locale;

/** The two files that every kind is played with. Neither writes a limit. */
enum Setup {
  /** Mirrors in the shadow step only, and names every side's dead letters. */
  BARE(0, List.of(0, 10, 50, 100)),
  /** As {@code turnout init} writes it: it mirrors throughout, and legacy has no dlq. */
  INIT(100, List.of(0, 1, 10, 50, 100));

  final int mirror;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<Integer> steps;

  Setup(int mirror, List<Integer> steps) {
    this.mirror = mirror;
    this.steps = steps;
  }

  boolean countsLegacysDeadLetters() {
    return this == BARE;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
