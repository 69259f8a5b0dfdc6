package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Output;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Whether successful messages of each type have as many effects and reported rows as on legacy. */
record OutputCheck(Trial trial, Ruling ruling) {
  /**
   * Times legacy's odds. Keys differ in what their messages do, so this is wider than for failures.
   */
  private static final double RATIO = 1.5;

  private record Found(Output output, boolean more, Excess.Finding finding) {}

  void judge() {
    Set<Boolean> reported = new HashSet<>();
    outputs(trial.whole().reference()).forEach(output -> reported.add(output.effect()));
    boolean ownEffects = outputs(trial.whole().tested().whole()).anyMatch(Output::effect);
    if (ownEffects && !reported.contains(true) && trial.whole().finishedOnLegacy() > 0) {
      PairCheck.effectsOnOneSide(trial, "effects_per_message").ifPresent(ruling::add);
    }
    for (Scope scope : trial.eachJobType(type -> true)) {
      reported.forEach(effects -> judge(scope, effects));
    }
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
            .filter(one -> one.effect() == effects)
            .toList()) {
      String event = output.event();
      Rate has =
          new Rate(
              bin -> bin.slots(event),
              bin -> Rate.minus(bin.slots(Event.FINISHED), bin.slots(Event.FAILED)));
      for (boolean more : List.of(true, false)) {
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
        "%s that succeeded on the %s had %s (%s), %s. To accept that, write `abort.%s: %s`."
            .formatted(
                finding.tested().of(scope.noun()),
                trial.side.label(),
                amount,
                Words.percent(finding.tested().rate()),
                finding.against(),
                output.effect() ? "effect_mismatch" : "row_mismatch",
                Trial.roundedUp(finding.tested().rate() - finding.legacy().rate()));
    return scope
        .limit(output.effect() ? "effects_per_message" : "rows_per_message", finding.tolerated())
        .in(finding.stretch(), status, detail);
  }
}
