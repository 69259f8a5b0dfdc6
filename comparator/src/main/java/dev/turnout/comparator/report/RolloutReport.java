package dev.turnout.comparator.report;

import dev.turnout.store.tables.HistoryEntry;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a rollout stood at the end of the period.
 *
 * @param since when the share in effect began; null if no router had run
 * @param rollback the one in force, however long before the period it was made
 * @param freeze the abort that holds the plan
 * @param plan empty without one
 */
public record RolloutReport(
    BigDecimal fileShare,
    BigDecimal fileMirror,
    @Nullable Instant since,
    @Nullable HistoryEntry rollback,
    @Nullable HistoryEntry freeze,
    List<Step> plan) {

  public record Step(String name, State state) {}

  /** A rolled-back plan starts again, so none of its steps is done or current. */
  public enum State {
    DONE,
    CURRENT,
    AHEAD,
    ROLLED_BACK
  }

  public static boolean isRollback(HistoryEntry entry) {
    return isByGuard(entry) || entry.cause().equals("rollback");
  }

  public static boolean isByGuard(HistoryEntry entry) {
    return entry.cause().equals("abort");
  }
}
