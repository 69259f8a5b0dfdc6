package dev.turnout.comparator.tally;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.join.Leg;
import dev.turnout.store.Entry;
import dev.turnout.store.Result;

/** Counts messages by their final outcome, and also their attempts and retries. */
final class OutcomeCounts {
  long messages;
  long attempts;
  long retries;
  long success;
  long failed;

  void add(Leg leg) {
    Entry last = requireNonNull(leg.last());
    // A retry that names no message belongs to one that is counted when it finishes.
    messages += last.result() != Result.RETRY || last.has(Entry.Text.ID) ? 1 : 0;
    success += last.result() == Result.SUCCESS ? 1 : 0;
    failed += last.result() == Result.FAILED ? 1 : 0;
    for (Entry attempt : leg.attempts()) {
      attempts++;
      retries += attempt.result() == Result.RETRY ? 1 : 0;
    }
  }
}
