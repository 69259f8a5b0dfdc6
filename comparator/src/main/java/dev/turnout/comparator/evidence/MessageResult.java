package dev.turnout.comparator.evidence;

import dev.turnout.messages.Side;
import java.util.List;

/**
 * What became of one message on one side. Times are epoch milliseconds.
 *
 * @param routedAt {@link #NEVER} when the ledger does not show it going there
 * @param judged whether the limits concern it: only a bucket could have sent it either way
 * @param failed in its first run, whatever became of a replay of its dead letter
 * @param named whether its last outcome names it
 * @param reportedAt when its last attempt ended, or {@link #NEVER}
 * @param heardAt when that outcome reached the store
 * @param version of its last attempt; empty for none
 * @param key a hash; zero for none
 * @param slowestMillis its longest attempt; NaN when not given
 * @param outputs the {@link Output#event() events} that hold for it
 */
public record MessageResult(
    Side side,
    long routedAt,
    boolean judged,
    boolean finished,
    boolean failed,
    boolean named,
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
