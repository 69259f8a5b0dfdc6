package dev.turnout.comparator.evidence.summary;

import dev.turnout.comparator.evidence.bins.OutputThreshold;
import dev.turnout.messages.Side;
import java.util.List;

/**
 * The result of one message on one side. Times are epoch milliseconds.
 *
 * @param routedAt {@link #NEVER} when the ledger does not show it going there
 * @param judged whether limits apply, which they do when its bucket chose its side
 * @param failed whether its first run failed, even if its dead letter later succeeded
 * @param named whether its last outcome has a message id
 * @param gapped whether one of its attempts has no outcome, going by their numbers
 * @param reportedAt when its last attempt ended, or {@link #NEVER}
 * @param heardAt when that outcome reached the store
 * @param version the consumer's version in its last attempt; empty for none
 * @param key the hash of its key; zero for none
 * @param slowestMillis its longest attempt; NaN when not given
 * @param outputs the {@link OutputThreshold#event() counter names} of the thresholds that it
 *     reaches
 */
public record MessageResult(
    Side side,
    long routedAt,
    boolean judged,
    boolean finished,
    boolean failed,
    boolean named,
    boolean gapped,
    long reportedAt,
    long heardAt,
    String version,
    int namesakes,
    String jobType,
    long key,
    float slowestMillis,
    List<String> outputs) {
  public static final long NEVER = Long.MIN_VALUE;

  public boolean routed() {
    return routedAt != NEVER;
  }

  public boolean attempted() {
    return reportedAt != NEVER;
  }
}
