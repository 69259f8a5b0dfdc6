package dev.turnout.comparator.judge.equivalence;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.OutputThreshold;
import dev.turnout.comparator.evidence.summary.PairComparer;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.ExcessFinder;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Checks that each job type's messages have as many effects and reported rows as on legacy. */
public record OutputCheck(JudgedSide judged, CheckResults results) {
  /** The factor allowed on legacy's odds. It is wider than for failures, as keys differ more. */
  private static final double RATIO = 1.5;

  private record Found(OutputThreshold output, boolean more, ExcessFinder.Finding finding) {}

  public void judge() {
    Bin own = judged.whole().tested().whole();
    if (own.total(BinCounter.UNCOMPARED_EFFECTS) > 0
        && own.total(BinCounter.EFFECTS_COUNTED) == 0
        && judged.whole().finishedOnLegacy() > 0) {
      PairCheck.effectsOnOneSide(judged, "effects_per_message", Side.LEGACY)
          .ifPresent(results::add);
    }
    for (JobTypeScope scope : judged.eachJobType(type -> true)) {
      judge(scope, true);
      judge(scope, false);
    }
  }

  /** Legacy need not report the rows of a table that is read from its database. */
  private boolean isComparable(OutputThreshold output) {
    return output.effect()
        || !PairComparer.configuredTables(judged.evidence.route()).contains(output.name())
        || judged
            .whole()
            .reference()
            .names()
            .contains(new OutputThreshold(false, false, output.name(), 1).event());
  }

  private static Stream<OutputThreshold> outputs(Bin bin) {
    return bin.names().stream().sorted().flatMap(event -> OutputThreshold.of(event).stream());
  }

  private void judge(JobTypeScope scope, boolean effects) {
    BigDecimal accepted =
        effects ? PairCheck.effectLimit(judged.limits) : judged.limits.rowMismatch();
    ExcessFinder.Tolerance tolerance =
        new ExcessFinder.Tolerance(RATIO, JudgedSide.rate(accepted), 1, true);
    List<Found> aborts = new ArrayList<>();
    List<Found> suspects = new ArrayList<>();
    for (OutputThreshold output :
        outputs(scope.reference().add(scope.tested().whole(), 1))
            .filter(one -> one.effect() == effects && isComparable(one))
            .toList()) {
      String event = output.event();
      BinCounter counted =
          output.failed()
              ? BinCounter.FAILED_EFFECTS_COUNTED
              : effects ? BinCounter.EFFECTS_COUNTED : BinCounter.ROWS_COUNTED;
      RateDefinition has = new RateDefinition(bin -> bin.slots(event), bin -> bin.slots(counted));
      // A failed run may stop at any point, so only having more effects counts against it.
      for (boolean more : output.failed() ? List.of(true) : List.of(true, false)) {
        RateDefinition rate = more ? has : has.inverted();
        ExcessFinder.anywhere(scope, rate, rate, tolerance).stream()
            .filter(found -> found.aborts(found.spread()))
            .forEach(found -> aborts.add(new Found(output, more, found)));
        ExcessFinder.lately(scope, rate, rate, tolerance)
            .ifPresent(found -> suspects.add(new Found(output, more, found)));
      }
    }
    Comparator<Found> bySignificance =
        Comparator.comparingDouble(found -> found.finding().significance());
    if (!aborts.isEmpty()) {
      results.add(check(scope, Collections.max(aborts, bySignificance), Verdict.ABORT));
    } else if (!suspects.isEmpty()) {
      Found worst = Collections.max(suspects, bySignificance);
      results.addSuspicion(
          check(scope, worst, Verdict.INCONCLUSIVE), worst.finding().significance());
    }
  }

  private Check check(JobTypeScope scope, Found found, Verdict status) {
    OutputThreshold output = found.output();
    ExcessFinder.Finding finding = found.finding();
    String things = output.name() + (output.effect() ? " effect" : " row");
    String amount;
    if (found.more()) {
      amount = "at least " + ReportText.count(output.atLeast(), things);
    } else {
      amount =
          output.atLeast() == 1
              ? "no " + things
              : "fewer than " + ReportText.count(output.atLeast(), things);
    }
    String detail =
        "%s that %s on the %s had %s (%s), %s. To accept that, write `effects: {ignore: [%s]}`, or for every type `abort.%s: %s`."
            .formatted(
                finding.tested().of(scope.noun()),
                output.failed() ? "failed" : "succeeded",
                judged.side.label(),
                amount,
                ReportText.percent(finding.tested().rate()),
                finding.against(),
                ReportText.yaml(output.name()),
                output.effect() ? "effect_mismatch" : "row_mismatch",
                JudgedSide.roundedUp(finding.tested().rate() - finding.legacy().rate()));
    return scope
        .limit(output.effect() ? "effects_per_message" : "rows_per_message", finding.tolerated())
        .in(finding.stretch(), status, detail);
  }
}
