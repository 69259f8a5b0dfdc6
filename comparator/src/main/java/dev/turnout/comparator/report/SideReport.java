package dev.turnout.comparator.report;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One side in the period. Null stands for unknown.
 *
 * @param messages those that its consumer reported on, each once
 * @param unrouted those of them that the ledger does not show going to this side
 * @param coverage the part of its routed messages whose final outcome is known
 * @param dlqDoubt why there may have been more dead letters
 * @param queueAgeSeconds the worst
 * @param unseenJobTypes job types that legacy had and this side did not finish
 * @param unseenHours hours of the day, in the report's zone, in which it finished nothing
 * @param skippedCopies by cause
 */
public record SideReport(
    long messages,
    long attempts,
    long success,
    long failed,
    long retries,
    long unrouted,
    @Nullable Accounting accounting,
    @Nullable Double coverage,
    @Nullable Long dlqArrivals,
    @Nullable String dlqDoubt,
    @Nullable Double queueAgeSeconds,
    boolean queueAgeEstimated,
    NamedMessages missing,
    NamedMessages processedTwice,
    long badLines,
    List<BadLine> badLineSamples,
    List<String> unseenJobTypes,
    List<Integer> unseenHours,
    Map<String, Long> skippedCopies) {

  /**
   * Routed is the sum of the next six.
   *
   * @param moved messages that a rollback or a replay took to the other side, unfinished
   * @param untracked messages with no id, or left out of the ledger's sample
   * @param sampledOut the second kind
   * @param repeats further deliveries of a message to this side, which routed does not count
   */
  public record Accounting(
      long routed,
      long succeeded,
      long failed,
      long pending,
      long missing,
      long moved,
      long untracked,
      long sampledOut,
      long repeats) {}

  /** {@code text} is the line's start, and null unless values are shown. */
  public record BadLine(String place, String reason, @Nullable String text) {}

  public @Nullable Double errorRate() {
    return ReportText.rate(failed, success + failed);
  }
}
