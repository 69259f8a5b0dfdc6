package dev.turnout.comparator.join;

import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ledger entries and outcomes of one message on one side. */
public final class SideHistory {
  private static final int SCANNED = 16;

  private final List<BlockEntry> attempts = new ArrayList<>();
  private final Set<Long> fingerprints = new HashSet<>();
  private @Nullable BlockEntry routed;
  private @Nullable BlockEntry last;
  private int repeats;
  private int namesakes;
  private int successes;
  private boolean dead;

  void clear() {
    if (attempts.size() >= SCANNED) {
      fingerprints.clear();
    }
    attempts.clear();
    routed = null;
    last = null;
    repeats = 0;
    namesakes = 0;
    successes = 0;
    dead = false;
  }

  void route(BlockEntry entry) {
    if (routed == null) {
      routed = entry;
    } else if (routed.hash(BlockEntry.Text.KEY) == entry.hash(BlockEntry.Text.KEY)
        && routed.jobType() == entry.jobType()) {
      repeats++;
    } else {
      namesakes++;
    }
  }

  void markDead() {
    dead = true;
  }

  void report(BlockEntry outcome) {
    if (seen(outcome.fingerprint())) {
      return;
    }
    attempts.add(outcome);
    if (attempts.size() == SCANNED) {
      attempts.forEach(attempt -> fingerprints.add(attempt.fingerprint()));
    }
    successes += outcome.result() == AttemptResult.SUCCESS ? 1 : 0;
    if (last == null || supersedes(outcome, last)) {
      last = outcome;
    }
  }

  private boolean seen(long fingerprint) {
    if (attempts.size() >= SCANNED) {
      return !fingerprints.add(fingerprint);
    }
    for (BlockEntry attempt : attempts) {
      if (attempt.fingerprint() == fingerprint) {
        return true;
      }
    }
    return false;
  }

  /** A final outcome beats a retry. Otherwise the later wins, by time, attempt, then arrival. */
  private static boolean supersedes(BlockEntry one, BlockEntry other) {
    if ((one.result() == AttemptResult.RETRY) != (other.result() == AttemptResult.RETRY)) {
      return other.result() == AttemptResult.RETRY;
    }
    int byTime = Long.compare(one.time(), other.time());
    int byAttempt = Integer.compare(one.attempt(), other.attempt());
    boolean timed = one.timed() && other.timed();
    return ((timed && byTime != 0) || byAttempt == 0 ? byTime : byAttempt) >= 0;
  }

  /** The message's first ledger entry for this side. */
  public @Nullable BlockEntry routed() {
    return routed;
  }

  /** The reported attempts, without duplicates. */
  public List<BlockEntry> attempts() {
    return attempts;
  }

  /**
   * Whether a number is left out among the reported attempts. Without a ledger entry the message
   * may have been tried before the period began, so its numbers may start anywhere.
   */
  public boolean skipsAnAttempt() {
    if (last == null || (attempts.size() == 1 && last.attempt() <= 1)) {
      return false;
    }
    IntSummaryStatistics numbers =
        attempts.stream().mapToInt(BlockEntry::attempt).distinct().summaryStatistics();
    // A line without a number could be any of the attempts.
    return numbers.getMin() > 0
        && numbers.getCount() <= numbers.getMax() - (routed == null ? numbers.getMin() : 1);
  }

  /** The final outcome, or else the latest retry. */
  public @Nullable BlockEntry last() {
    return last;
  }

  /** Null until the side reports a success or a final failure. */
  public @Nullable BlockEntry finalOutcome() {
    return last == null || last.result() == AttemptResult.RETRY ? null : last;
  }

  /** The final outcome, or the earlier success with the rows if the last was a skipped repeat. */
  public @Nullable BlockEntry finalOutcomeWithRows() {
    BlockEntry finalOutcome = finalOutcome();
    if (finalOutcome == null || finalOutcome.hasRows() || successes < 2) {
      return finalOutcome;
    }
    return attempts.stream()
        .filter(attempt -> attempt.result() == AttemptResult.SUCCESS && attempt.hasRows())
        .findFirst()
        .orElse(finalOutcome);
  }

  public boolean failed() {
    return last != null && last.result() == AttemptResult.FAILED;
  }

  public boolean everFailed() {
    return dead || attempts.stream().anyMatch(attempt -> attempt.result() == AttemptResult.FAILED);
  }

  /** Whether the message was seen among this side's dead letters. */
  public boolean dead() {
    return dead;
  }

  /** Whether the message was sent to this side, or reported by it. */
  public boolean isInvolved() {
    return routed != null || last != null;
  }

  /** Whether any attempt carries rows or effects. */
  public boolean hasDetails() {
    for (BlockEntry attempt : attempts) {
      if (attempt.hasDetails()) {
        return true;
      }
    }
    return false;
  }

  public int successes() {
    return successes;
  }

  /** How many more times the same message was routed to this side. */
  public int repeats() {
    return repeats;
  }

  /** How many messages with the same id, but another key or job type, were routed to this side. */
  public int namesakes() {
    return namesakes;
  }
}
