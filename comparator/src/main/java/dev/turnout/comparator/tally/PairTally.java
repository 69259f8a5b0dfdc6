package dev.turnout.comparator.tally;

import dev.turnout.comparator.evidence.summary.MessageResult;
import dev.turnout.comparator.evidence.summary.MessageSummariser;
import dev.turnout.comparator.evidence.summary.MessageSummary;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.Pairs;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

  /** Counts the shadow's judged run by the summary's pair, which is what the checks count. */
  void addJudged(MessageHistory history, MessageSummary summary) {
    MessageSummary.Pair pair = summary.pair();
    if (pair != null && pair.isVoid()) {
      return;
    }
    if (pair != null && pair.shadow().finished()) {
      add(history, MessageSummariser.judgedRun(history), pair.liveFailed(), pair.shadow().failed());
    } else if (!isFinished(summary.on(Side.SHADOW))
        || !isFinished(summary.on(history.mirroredSide()))) {
      unfinished++;
    }
  }

  /** Counts the latest replay. Unless it is the judged run, the {@code replay} check reads it. */
  void addReplay(MessageHistory history, MessageSummary summary) {
    SideHistory replay = history.replay();
    MessageResult live = summary.on(history.mirroredSide());
    if (MessageSummariser.judgedRun(history) == replay) {
      addJudged(history, summary);
    } else if (MessageSummariser.isRefusal(replay.last())) {
      return;
    } else if (live != null && live.finished() && replay.finalOutcome() != null) {
      add(history, replay, live.failed(), replay.failed());
    } else {
      unfinished++;
    }
  }

  private static boolean isFinished(@Nullable MessageResult result) {
    return result != null && result.finished();
  }

  private void add(
      MessageHistory history, SideHistory shadow, boolean liveFailed, boolean shadowFailed) {
    SideHistory live = history.onSide(history.mirroredSide());
    if (liveFailed && shadowFailed) {
      bothFailed++;
      Errors pair = new Errors(errorType(live), errorType(shadow));
      boolean room = errors.size() < MOST_ERROR_PAIRS || errors.containsKey(pair);
      errors.merge(room ? pair : new Errors(NameTable.OTHER, NameTable.OTHER), 1L, Long::sum);
    } else if (shadowFailed) {
      onlyShadow.add(history, shadow);
    } else if (liveFailed) {
      onlyLegacy.add(history, live);
    } else {
      bothSucceeded++;
    }
  }

  /** A run that was retried by hand, or is only a dead letter, may not end with its failure. */
  private static int errorType(SideHistory run) {
    return Stream.concat(Stream.ofNullable(run.last()), run.attempts().stream())
        .filter(attempt -> attempt.result() == AttemptResult.FAILED)
        .mapToInt(BlockEntry::label)
        .findFirst()
        .orElse(NameTable.NONE);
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
