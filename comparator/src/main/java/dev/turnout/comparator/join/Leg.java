package dev.turnout.comparator.join;

import dev.turnout.store.Entry;
import dev.turnout.store.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ledger entries and outcomes of one message on one side. */
public final class Leg {
  private static final int SCANNED = 16;

  private final List<Entry> attempts = new ArrayList<>();
  private final Set<Long> fingerprints = new HashSet<>();
  private @Nullable Entry routed;
  private @Nullable Entry last;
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

  void route(Entry entry) {
    if (routed == null) {
      routed = entry;
    } else if (routed.hash(Entry.Text.KEY) == entry.hash(Entry.Text.KEY)
        && routed.jobType() == entry.jobType()) {
      repeats++;
    } else {
      namesakes++;
    }
  }

  void bury() {
    dead = true;
  }

  void report(Entry outcome) {
    if (seen(outcome.fingerprint())) {
      return;
    }
    attempts.add(outcome);
    if (attempts.size() == SCANNED) {
      attempts.forEach(attempt -> fingerprints.add(attempt.fingerprint()));
    }
    successes += outcome.result() == Result.SUCCESS ? 1 : 0;
    if (last == null || supersedes(outcome, last)) {
      last = outcome;
    }
  }

  private boolean seen(long fingerprint) {
    if (attempts.size() >= SCANNED) {
      return !fingerprints.add(fingerprint);
    }
    for (Entry attempt : attempts) {
      if (attempt.fingerprint() == fingerprint) {
        return true;
      }
    }
    return false;
  }

  /** A final outcome beats a retry. Otherwise the later wins, by time, attempt, then arrival. */
  private static boolean supersedes(Entry one, Entry other) {
    if ((one.result() == Result.RETRY) != (other.result() == Result.RETRY)) {
      return other.result() == Result.RETRY;
    }
    int byTime = Long.compare(one.time(), other.time());
    int byAttempt = Integer.compare(one.attempt(), other.attempt());
    boolean timed = one.timed() && other.timed();
    return ((timed && byTime != 0) || byAttempt == 0 ? byTime : byAttempt) >= 0;
  }

  /** The message's first ledger entry for this side. */
  public @Nullable Entry routed() {
    return routed;
  }

  /** The reported attempts, without duplicates. */
  public List<Entry> attempts() {
    return attempts;
  }

  /** The final outcome, or else the latest retry. */
  public @Nullable Entry last() {
    return last;
  }

  /** Null until the side reports a success or a final failure. */
  public @Nullable Entry finish() {
    return last == null || last.result() == Result.RETRY ? null : last;
  }

  /** The final outcome, or the earlier success with the rows if the last was a skipped repeat. */
  public @Nullable Entry finishWithRows() {
    Entry finish = finish();
    if (finish == null || finish.hasRows() || successes < 2) {
      return finish;
    }
    return attempts.stream()
        .filter(attempt -> attempt.result() == Result.SUCCESS && attempt.hasRows())
        .findFirst()
        .orElse(finish);
  }

  public boolean failed() {
    return last != null && last.result() == Result.FAILED;
  }

  public boolean everFailed() {
    return dead || attempts.stream().anyMatch(attempt -> attempt.result() == Result.FAILED);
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
    for (Entry attempt : attempts) {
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
