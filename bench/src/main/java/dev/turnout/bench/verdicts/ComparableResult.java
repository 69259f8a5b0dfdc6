package dev.turnout.bench.verdicts;

import dev.turnout.store.blocks.AttemptResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer did with a message, as far as two consumers should agree on it.
 *
 * @param result null when it never reported a final one
 * @param effects of all attempts, sorted, and once for each idempotency key
 * @param rows the amount in each
 */
record ComparableResult(
    @Nullable AttemptResult result, List<SimulatedEffect> effects, List<Long> rows) {
  /** Whether only values differ, if anything, so that no count can tell the two apart. */
  boolean countsLike(ComparableResult other) {
    return result == other.result
        && rows.size() == other.rows.size()
        && effectTypes().equals(other.effectTypes());
  }

  /** With no pair to set it against, an amount within 1% of the right one looks like any other. */
  boolean hasAmountsNear(ComparableResult other) {
    long right = other.sum();
    return Math.abs(sum() - right) * 100 <= Math.abs(right);
  }

  private long sum() {
    return rows.stream().mapToLong(Long::longValue).sum();
  }

  ComparableResult withoutRows() {
    return new ComparableResult(result, effects, List.of());
  }

  private List<String> effectTypes() {
    return effects.stream().map(SimulatedEffect::type).toList();
  }
}
