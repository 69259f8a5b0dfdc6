package dev.turnout.comparator.invariants;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.turnout.common.Json;
import dev.turnout.rows.InvariantViolations.Rows;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one invariant after a run of its query. The store keeps the latest. It does not
 * depend on the judged period, so the guard and reports can build on each other's snapshots.
 *
 * @param at no later than the query began, in epoch milliseconds; 0 before the first run
 * @param ceiling keys with a higher hash were not examined
 * @param keys those that violate the invariant, by hash
 * @param matched how many violations were of a key that a message had
 * @param strays how many violations appeared for a key that no message had
 */
record InvariantSnapshot(
    long at,
    long ceiling,
    Map<Long, Violation> keys,
    List<Breach> breaches,
    long matched,
    long strays) {

  /**
   * One key that violates the invariant.
   *
   * @param settled its rows when their cause was last decided
   * @param suspicion present while its rows differ from those, and the candidate may be the cause
   * @param doubt present when the candidate may have caused some of the settled rows
   * @param goneAt when a snapshot first lacked it while a job was in flight
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Violation(
      Rows settled, @Nullable Suspicion suspicion, @Nullable Doubt doubt, @Nullable Long goneAt) {
    static final Violation NONE = new Violation(Rows.NONE, null, null);

    Violation(Rows settled, @Nullable Suspicion suspicion, @Nullable Doubt doubt) {
      this(settled, suspicion, doubt, null);
    }
  }

  /** Why the candidate is suspected of a violation, or cannot be cleared of it. */
  enum Cause {
    /** The key has more rows than in the last snapshot, and only the candidate worked on it. */
    NEW,
    /** The key has more rows, and both sides worked on it. */
    SHARED,
    /** An older violation has other values, which may be better or worse. */
    CHANGED,
    /** No earlier snapshot covers the key. */
    FIRST_LOOK,
    /** The ledger left messages out. */
    SAMPLED,
    /** No message had the key. */
    STRAY
  }

  record Doubt(Cause cause, long seenAt) {}

  /**
   * A change that may yet turn out to be a job between two commits.
   *
   * @param workedAt the end of the candidate's first work that could have caused it
   * @param looks how many snapshots in a row have shown it, the last at {@code countedAt}
   * @param restingLooks how many of those found no work in flight for the key
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Suspicion(
      Cause cause,
      long seenAt,
      long workedAt,
      @Nullable String messageId,
      int looks,
      int restingLooks,
      long countedAt) {}

  /** Keys that the candidate broke. It aborts every period that overlaps {@code from..to}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Breach(long from, long to, long keys, @Nullable String messageId) {
    Breach plus(Breach other) {
      return new Breach(
          Math.min(from, other.from),
          Math.max(to, other.to),
          keys + other.keys,
          messageId == null ? other.messageId : messageId);
    }
  }

  static final InvariantSnapshot NONE =
      new InvariantSnapshot(0, Long.MAX_VALUE, Map.of(), List.of(), 0, 0);

  /** Unreadable JSON counts as no earlier snapshot, so that no row is proven new. */
  static InvariantSnapshot parse(String note) {
    try {
      // A field with a damaged name must not read as absent: a violation would lose its doubt.
      InvariantSnapshot read =
          Json.MAPPER
              .readerFor(InvariantSnapshot.class)
              .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
              .readValue(note);
      return read == null ? NONE : read;
    } catch (JsonProcessingException damaged) {
      return NONE;
    }
  }

  Violation of(long key) {
    return keys.getOrDefault(key, Violation.NONE);
  }

  /** Whether the key column has been seen to hold the route's keys, and not just by accident. */
  boolean keyColumnFits() {
    return matched > 0 && matched >= strays;
  }
}
