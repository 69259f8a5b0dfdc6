package dev.turnout.comparator.evidence.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.common.Json;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.store.blocks.BlockEntry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a message's effects, rows and changes on the shadow compare with the live side's. When its
 * key is forgotten, its outcomes keep this in place of their changes, so the verdict stays.
 *
 * @param changes null without capture
 * @param problem why they could not be read
 */
record ComparedDetails(
    EffectComparer.Counts effects,
    EffectComparer.Counts rows,
    ChangeComparer.@Nullable Result changes,
    @Nullable String problem) {

  static final ComparedDetails NOTHING =
      new ComparedDetails(PairComparer.NOTHING, PairComparer.NOTHING, null, null);

  /** Where {@link ChangeComparer#isRefusal} looks. */
  private static final String REFUSAL = "\"not_comparable\" ";

  /** Empty unless an outcome of the message is forgotten. */
  static Optional<ComparedDetails> keptIn(MessageHistory history) {
    for (BlockEntry entry : history.entries()) {
      if (entry.forgotten() && entry.isAttempt()) {
        String kept = new String(entry.changes(), UTF_8).replace(REFUSAL, "");
        return Optional.of(Json.read(kept, ComparedDetails.class).orElse(NOTHING));
      }
    }
    return Optional.empty();
  }

  /** The text that replaces this outcome's changes. */
  String toKeepIn(BlockEntry outcome) {
    return (MessageSummariser.isRefusal(outcome) ? REFUSAL : "")
        + (equals(NOTHING) ? "" : Json.write(this));
  }
}
