package dev.turnout.comparator.judge;

import dev.turnout.comparator.judge.stats.Significance;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the results of the checks, which together give the verdict. */
public final class CheckResults {
  private final List<Check> checks = new ArrayList<>();
  private final List<String> doubts = new ArrayList<>();

  public void add(Check check) {
    checks.add(check);
  }

  /** Records a finding too weak to abort: as inconclusive, or if weaker still, as a doubt. */
  public void addSuspicion(Check inconclusive, double significance) {
    if (significance >= Significance.HOLDS) {
      add(inconclusive);
    } else if (significance >= Significance.DELAYS) {
      doubts.add(inconclusive.detail());
    }
  }

  /** Adds a check from fuller evidence, unless the same check is already at least as bad. */
  void replaceIfWorse(Check fuller) {
    checks.removeIf(
        own ->
            own.name().equals(fuller.name())
                && own.side() == fuller.side()
                && own.status().compareTo(fuller.status()) < 0);
    if (!has(fuller.name(), fuller.side())) {
      checks.add(fuller);
    }
  }

  /** Adds the other's aborts, except for checks that already abort here. */
  void addAborts(CheckResults other) {
    for (Check check : other.checks) {
      if (check.aborts() && named(check.name(), check.side()).noneMatch(Check::aborts)) {
        add(check);
      }
    }
  }

  private Stream<Check> named(String name, @Nullable Side side) {
    return checks.stream().filter(check -> check.name().equals(name) && check.side() == side);
  }

  public boolean has(String name, @Nullable Side side) {
    return named(name, side).findAny().isPresent();
  }

  /** The worst first. */
  public List<Check> checks() {
    return checks.stream().sorted(Comparator.comparing(Check::status).reversed()).toList();
  }

  public Verdict verdict() {
    return Verdict.worst(checks.stream().map(Check::status));
  }

  /** Findings that may well be chance. They leave the verdict alone, but delay a promotion. */
  public List<String> doubts() {
    return List.copyOf(doubts);
  }
}
