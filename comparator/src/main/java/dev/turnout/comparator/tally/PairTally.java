package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.Pairs;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts mirrored messages by how the live side and the shadow ended them, for the report. */
final class PairTally {
  private static final int MOST_ERROR_PAIRS = 1000;
  private static final int LISTED = 20;

  private record Errors(int live, int shadow) {}

  private final NameTable names;
  private final Map<Errors, Long> errors = new HashMap<>();
  private final MessageExamples onlyShadow;
  private final MessageExamples onlyLegacy;
  private long bothSucceeded;
  private long bothFailed;
  private long unfinished;

  PairTally(NameTable names) {
    this.names = names;
    onlyShadow = new MessageExamples(names);
    onlyLegacy = new MessageExamples(names);
  }

  void add(MessageHistory history, SideHistory shadow) {
    SideHistory legacy = history.onSide(history.mirroredSide());
    if (legacy.finalOutcome() == null || shadow.finalOutcome() == null) {
      unfinished++;
    } else if (legacy.failed() == shadow.failed()) {
      bothFailed += shadow.failed() ? 1 : 0;
      bothSucceeded += shadow.failed() ? 0 : 1;
      if (shadow.failed()) {
        Errors pair =
            new Errors(
                requireNonNull(legacy.finalOutcome()).label(),
                requireNonNull(shadow.finalOutcome()).label());
        boolean room = errors.size() < MOST_ERROR_PAIRS || errors.containsKey(pair);
        errors.merge(room ? pair : new Errors(NameTable.OTHER, NameTable.OTHER), 1L, Long::sum);
      }
    } else if (shadow.failed()) {
      onlyShadow.add(history, shadow);
    } else {
      onlyLegacy.add(history, legacy);
    }
  }

  @Nullable Pairs result() {
    List<Pairs.ErrorTypes> commonest =
        errors.entrySet().stream()
            .map(
                pair ->
                    new Pairs.ErrorTypes(
                        names.of(pair.getKey().live()),
                        names.of(pair.getKey().shadow()),
                        pair.getValue()))
            .sorted(
                Comparator.comparingLong((Pairs.ErrorTypes pair) -> -pair.count())
                    .thenComparing(Pairs.ErrorTypes::toString))
            .limit(LISTED)
            .toList();
    Pairs pairs =
        new Pairs(
            bothSucceeded,
            bothFailed,
            commonest,
            onlyShadow.result(),
            onlyLegacy.result(),
            unfinished);
    return pairs.finished() + unfinished == 0 ? null : pairs;
  }
}
