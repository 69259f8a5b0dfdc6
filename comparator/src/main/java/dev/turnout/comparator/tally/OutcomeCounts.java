package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.join.SideHistory;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;

/** Counts messages by their final outcome, and also their attempts and retries. */
final class OutcomeCounts {
  long messages;
  long attempts;
  long retries;
  long success;
  long failed;

  void add(SideHistory onSide) {
    BlockEntry last = requireNonNull(onSide.last());
    // A retry that names no message belongs to one that is counted when it finishes.
    messages += last.result() != AttemptResult.RETRY || last.has(BlockEntry.Text.ID) ? 1 : 0;
    success += last.result() == AttemptResult.SUCCESS ? 1 : 0;
    failed += last.result() == AttemptResult.FAILED ? 1 : 0;
    for (BlockEntry attempt : onSide.attempts()) {
      attempts++;
      retries += attempt.result() == AttemptResult.RETRY ? 1 : 0;
    }
  }
}
