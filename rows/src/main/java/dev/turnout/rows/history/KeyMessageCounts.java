package dev.turnout.rows.history;

import dev.turnout.rows.KeyHistory;
import dev.turnout.rows.NotCompared;
import dev.turnout.rows.selection.RowScope;
import dev.turnout.rows.values.KeyFolding;
import java.util.BitSet;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Compares each key's number of messages with its rows. Keys are indexed by their scope's slot. */
final class KeyMessageCounts {
  private static final int FEWEST_KEYS = 20;
  private static final double NEARLY_ALL = 0.9;

  private final RowScope scope;
  private final KeyHistory history;
  private final LongSummaryStatistics routed = new LongSummaryStatistics();
  private final LongSummaryStatistics liveDone = new LongSummaryStatistics();
  private final LongSummaryStatistics shadowDone = new LongSummaryStatistics();

  /** Per key, legacy's rows minus messages. Only zero matters, so the byte may overflow. */
  private final byte[] surplus;

  /** Per key, the earlier messages that the shadow missed and that explain no row yet. */
  private final byte[] unreported;

  private final BitSet withMessage = new BitSet();
  private final BitSet withSeveralMessages = new BitSet();
  private final BitSet withEarlyMessage = new BitSet();
  private final BitSet withOtherVersion = new BitSet();
  private final BitSet returning = new BitSet();
  private final BitSet missedACopy = new BitSet();
  private final BitSet withSilentType = new BitSet();
  private boolean complete = true;
  private boolean oneRowAMessage;
  private boolean shadowWroteNothing;
  private long firstPairedBy = Long.MAX_VALUE;

  KeyMessageCounts(RowScope scope, KeyHistory history) {
    this.scope = scope;
    this.history = history;
    surplus = new byte[scope.slots()];
    unreported = new byte[scope.slots()];
    forEachRecent(
        (message, slot) -> {
          surplus[slot]--;
          (withMessage.get(slot) ? withSeveralMessages : withMessage).set(slot);
          routed.accept(message.routedAt());
          liveDone.accept(message.liveDoneAt());
          shadowDone.accept(message.shadowDoneAt());
        });
  }

  RowAgeEstimator.Work work(boolean ofLegacy) {
    return new RowAgeEstimator.Work(
        routed.getMin(),
        Math.max(routed.getMin(), history.earlierWorkEnded()),
        Math.max(routed.getMax(), (ofLegacy ? liveDone : shadowDone).getMax()));
  }

  void addLegacyRow(int slot) {
    if (slot >= 0) {
      surplus[slot]++;
    }
  }

  /** Reads the earlier messages. Call once, after adding legacy's rows and before any query. */
  void readEarlier(Consumer<String> reportedRows) {
    complete =
        history.earlier(
            message -> {
              int slot = scope.slotOf(KeyFolding.folded(message.key()));
              if (slot >= 0) {
                surplus[slot]--;
                returning.set(slot);
                if (!message.mirrored()) {
                  missedACopy.set(slot);
                  if (message.rows().isEmpty() && unreported[slot] < Byte.MAX_VALUE) {
                    unreported[slot]++;
                  }
                }
                if (message.otherVersion()) {
                  withOtherVersion.set(slot);
                }
                message.rows().forEach(reportedRows);
              }
            });
    BitSet even = new BitSet();
    BitSet writingTypes = new BitSet();
    forEachRecent(
        (message, slot) -> {
          even.set(slot, surplus[slot] == 0);
          if (!withSeveralMessages.get(slot) && scope.hasShadowRows(slot)) {
            firstPairedBy = Math.min(firstPairedBy, message.liveDoneAt());
          }
          if (surplus[slot] == 0 && scope.hasShadowRows(slot)) {
            writingTypes.set(message.jobType());
          }
        });
    forEachRecent(
        (message, slot) -> {
          if (!writingTypes.get(message.jobType())) {
            withSilentType.set(slot);
          }
          if (withSeveralMessages.get(slot) && message.liveDoneAt() <= firstPairedBy) {
            withEarlyMessage.set(slot);
          }
        });
    long keys = scope.foldedKeyCount();
    oneRowAMessage = keys >= FEWEST_KEYS && even.cardinality() >= NEARLY_ALL * keys;
    shadowWroteNothing =
        keys >= FEWEST_KEYS && !scope.hasShadowRows() && scope.keysWithRows() >= NEARLY_ALL * keys;
  }

  /** Why the key's rows may differ even if both consumers behave alike; otherwise null. */
  @Nullable NotCompared whyNotCompared(int slot, boolean versionMatters) {
    if (missedACopy.get(slot)) {
      return NotCompared.NOT_MIRRORED;
    } else if (versionMatters && withOtherVersion.get(slot)) {
      return NotCompared.EARLIER_VERSION;
    }
    return !complete && returning.get(slot) ? NotCompared.UNKNOWN_HISTORY : null;
  }

  /** Whether the counts show that the key's known messages wrote all its rows. */
  boolean accountsForRows(int slot) {
    boolean even = oneRowAMessage && surplus[slot] == 0;
    return shadowWroteNothing ? even || !returning.get(slot) : even && !withSilentType.get(slot);
  }

  /** If each message writes one row, uses up a missed copy to explain a legacy-only row. */
  boolean takeRowOfMissedCopy(int slot) {
    boolean explained = unreported[slot] > 0 && accountsForRows(slot);
    if (explained) {
      unreported[slot]--;
    }
    return explained;
  }

  /** Whether low ids mean old rows. Not if a message of the key ended before any paired row. */
  boolean lowIdsAreOlder(int slot) {
    return scope.hasShadowRows(slot) && !withEarlyMessage.get(slot);
  }

  boolean isReturning(int slot) {
    return returning.get(slot);
  }

  private void forEachRecent(ObjIntConsumer<KeyHistory.Recent> withSlot) {
    history.recent(
        message -> {
          int slot = scope.slotOf(KeyFolding.folded(message.key()));
          if (slot >= 0) {
            withSlot.accept(message, slot);
          }
        });
  }
}
