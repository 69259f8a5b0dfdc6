package dev.turnout.bench.verdicts;

import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A system to be migrated, with or without a fault in its new consumer. It is described by chained
 * calls, and only read after that. Unless it says otherwise, it has a message a second, and none of
 * them fails.
 */
final class Kind {
  /** Where the invoices that consumers write can be seen. */
  enum Rows {
    UNSEEN,
    /** In every side's outcomes. */
    REPORTED,
    /** In real tables, which the file names under {@code rows}. */
    IN_TABLES,
    /** In a real table, on which the file has an invariant. */
    UNDER_AN_INVARIANT
  }

  final String name;
  final @Nullable Behaviour fault;
  final List<String> abortLines = new ArrayList<>();
  Behaviour habits = work -> {};
  Onset onset = Onset.FROM_THE_START;
  Set<Side> releasedTo = EnumSet.of(Side.SHADOW, Side.CANDIDATE);
  Set<Setup> setups = EnumSet.allOf(Setup.class);
  Customers customers = Customers.MANY;
  Rows rows = Rows.UNSEEN;
  int perMinute = 60;
  Duration hold = Duration.ofMinutes(30);
  Duration every = Duration.ofMinutes(2);
  Duration deadline = Duration.ofDays(2);
  boolean versioned;
  boolean namesDeadLetters = true;
  boolean dueWithinADay;
  private @Nullable List<Integer> steps;

  private Kind(String name, @Nullable Behaviour fault) {
    this.name = name;
    this.fault = fault;
  }

  static Kind healthy(String name) {
    Kind kind = new Kind(name, null);
    kind.onset = Onset.IN_ANY_STEP;
    return kind;
  }

  static Kind broken(String name, Behaviour fault) {
    return new Kind(name, fault);
  }

  boolean isBroken() {
    return fault != null;
  }

  List<Integer> steps(Setup setup) {
    return steps == null ? setup.steps : steps;
  }

  /** Adds what is no fault. It applies to every side, unless it says otherwise. */
  Kind with(Behaviour habit) {
    habits = habits.and(habit);
    return this;
  }

  Kind with(Customers population) {
    customers = population;
    return this;
  }

  Kind with(Rows seen) {
    rows = seen;
    return this;
  }

  Kind begins(Onset when) {
    onset = when;
    // Long enough for the evidence to be complete, so that the plan waits for the hold alone.
    return when == Onset.BEFORE_THE_HOLD_ENDS ? holding(Duration.ofMinutes(90)) : this;
  }

  /** The fault, or the release, reaches only one of the new consumer's two deployments. */
  Kind onlyOn(Side side) {
    releasedTo = EnumSet.of(side);
    return this;
  }

  /** For a kind that needs the mirror in its live steps. */
  Kind mirrored() {
    setups = EnumSet.of(Setup.INIT);
    return this;
  }

  /** The new consumer reports a version, which changes at the onset. */
  Kind asANewVersion() {
    versioned = true;
    return this;
  }

  /** The broker counts dead letters, but cannot say which messages they are. */
  Kind withNamelessDeadLetters() {
    namesDeadLetters = false;
    return this;
  }

  /** Adds a line under {@code abort}. */
  Kind writing(String line) {
    abortLines.add(line);
    return this;
  }

  Kind through(Integer... shares) {
    steps = List.of(shares);
    return this;
  }

  Kind holding(Duration least) {
    hold = least;
    return this;
  }

  /** 7,200 messages a day, held for a day on each step. */
  Kind quiet() {
    perMinute = 5;
    every = Duration.ofMinutes(20);
    deadline = Duration.ofDays(14);
    return holding(Duration.ofDays(1)).through(0, 25, 100);
  }

  /** The fault begins at share 1, under a mirror, and must be stopped before that day is over. */
  Kind forADayAtShare1() {
    dueWithinADay = true;
    return mirrored().through(1, 10, 50, 100).holding(Duration.ofDays(1));
  }
}
