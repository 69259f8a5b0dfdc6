package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Output;
import dev.turnout.comparator.evidence.PairComparer;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Checks that each job type's messages have as many effects and reported rows as on legacy. */
record OutputCheck(Trial trial, Ruling ruling) {
  /** The factor allowed on legacy's odds. It is wider than for failures, as keys differ more. */
  private static final double RATIO = 1.5;

  private record Found(Output output, boolean more, Excess.Finding finding) {}

  void judge() {
    Bin own = trial.whole().tested().whole();
    if (own.total(Event.UNCOMPARED_EFFECTS) > 0
        && own.total(Event.EFFECTS_COUNTED) == 0
        && trial.whole().finishedOnLegacy() > 0) {
      PairCheck.effectsOnOneSide(trial, "effects_per_message", Side.LEGACY).ifPresent(ruling::add);
    }
    for (Scope scope : trial.eachJobType(type -> true)) {
      judge(scope, true);
      judge(scope, false);
    }
  }

  /** Legacy need not report the rows of a table that is read from its database. */
  private boolean isComparable(Output output) {
    return output.effect()
        || !PairComparer.configuredTables(trial.evidence.route()).contains(output.name())
        || trial
            .whole()
            .reference()
            .names()
            .contains(new Output(false, false, output.name(), 1).event());
  }

  private static Stream<Output> outputs(Bin bin) {
    return bin.names().stream().sorted().flatMap(event -> Output.of(event).stream());
  }

  private void judge(Scope scope, boolean effects) {
    BigDecimal accepted =
        effects ? PairCheck.effectLimit(trial.limits) : trial.limits.rowMismatch();
    Excess.Tolerance tolerance = new Excess.Tolerance(RATIO, Trial.rate(accepted), 1, true);
    List<Found> aborts = new ArrayList<>();
    List<Found> suspects = new ArrayList<>();
    for (Output output :
        outputs(scope.reference().add(scope.tested().whole(), 1))
            .filter(one -> one.effect() == effects && isComparable(one))
            .toList()) {
      String event = output.event();
      Event counted =
          output.failed()
              ? Event.FAILED_EFFECTS_COUNTED
              : effects ? Event.EFFECTS_COUNTED : Event.ROWS_COUNTED;
      Rate has = new Rate(bin -> bin.slots(event), bin -> bin.slots(counted));
      // A failed run may stop at any point, so only having more effects counts against it.
      for (boolean more : output.failed() ? List.of(true) : List.of(true, false)) {
        Rate rate = more ? has : has.inverted();
        Excess.anywhere(scope, rate, rate, tolerance).stream()
            .filter(found -> found.aborts(found.spread()))
            .forEach(found -> aborts.add(new Found(output, more, found)));
        Excess.lately(scope, rate, rate, tolerance)
            .ifPresent(found -> suspects.add(new Found(output, more, found)));
      }
    }
    Comparator<Found> bySurprise = Comparator.comparingDouble(found -> found.finding().surprise());
    if (!aborts.isEmpty()) {
      ruling.add(check(scope, Collections.max(aborts, bySurprise), Verdict.ABORT));
    } else if (!suspects.isEmpty()) {
      Found worst = Collections.max(suspects, bySurprise);
      ruling.suspect(check(scope, worst, Verdict.INCONCLUSIVE), worst.finding().surprise());
    }
  }

  private Check check(Scope scope, Found found, Verdict status) {
    Output output = found.output();
    Excess.Finding finding = found.finding();
    String things = output.name() + (output.effect() ? " effect" : " row");
    String amount;
    if (found.more()) {
      amount = "at least " + Words.count(output.atLeast(), things);
    } else {
      amount =
          output.atLeast() == 1
              ? "no " + things
              : "fewer than " + Words.count(output.atLeast(), things);
    }
    String detail =
        "%s that %s on the %s had %s (%s), %s. To accept that, write `effects: {ignore: [%s]}`, or for every type `abort.%s: %s`."
            .formatted(
                finding.tested().of(scope.noun()),
                output.failed() ? "failed" : "succeeded",
                trial.side.label(),
                amount,
                Words.percent(finding.tested().rate()),
                finding.against(),
                Words.yaml(output.name()),
                output.effect() ? "effect_mismatch" : "row_mismatch",
                Trial.roundedUp(finding.tested().rate() - finding.legacy().rate()));
    return scope
        .limit(output.effect() ? "effects_per_message" : "rows_per_message", finding.tolerated())
        .in(finding.stretch(), status, detail);
  }
}
