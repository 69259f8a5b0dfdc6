package dev.turnout.comparator.evidence.summary;

import dev.turnout.messages.Side;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One message, reduced to what the checks need.
 *
 * @param results one for each side that had it
 * @param pair null unless a live side has finished it, and the shadow was given it
 * @param problem why its effects or rows could not be read
 */
public record MessageSummary(
    List<MessageResult> results, @Nullable Pair pair, @Nullable String problem) {

  /**
   * The shadow's run of a message, compared with the live side's.
   *
   * @param liveFailed whether the live run counts as failed in this comparison
   * @param changes null without capture, which then stands in for the effects and the rows
   */
  public record Pair(
      MessageResult live,
      MessageResult shadow,
      boolean liveFailed,
      Replay replay,
      EffectComparer.Counts effects,
      EffectComparer.Counts rows,
      ChangeComparer.@Nullable Result changes) {
    /** Whether the shadow's run is no evidence, as it did not start from the live side's state. */
    public boolean isVoid() {
      return changes == ChangeComparer.Result.NOT_REWOUND;
    }

    /** Whether one succeeded and the other failed. */
    public boolean differs() {
      return shadow.finished() && liveFailed != shadow.failed();
    }
  }

  /** Whether the latest replay is unfinished, or failed where the live side succeeded. */
  public enum Replay {
    NONE_OR_FINE,
    OPEN,
    FAILED
  }

  public @Nullable MessageResult on(Side side) {
    for (MessageResult result : results) {
      if (result.side() == side) {
        return result;
      }
    }
    return null;
  }

  /** Whether a final outcome is still expected from any side. */
  public boolean isOpen() {
    for (MessageResult result : results) {
      if (!result.finished()
          && (result.judged() || !result.routed() || result.side() == Side.SHADOW)) {
        return true;
      }
    }
    return pair != null && pair.replay() == Replay.OPEN;
  }
}
