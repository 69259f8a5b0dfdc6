package dev.turnout.rows;

import dev.turnout.rows.values.KeySpellings;
import java.util.BitSet;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sets each key's messages against its rows. A key goes by its {@link Scope#slotOf slot}. */
final class KeyAccounts {
  private static final int FEWEST_KEYS = 20;
  private static final double NEARLY_ALL = 0.9;

  private final Scope scope;
  private final KeyHistory history;
  private final LongSummaryStatistics routed = new LongSummaryStatistics();

  /** Legacy's rows less the messages. Only zero matters, so it may wrap around. */
  private final byte[] surplus;

  private final BitSet returning = new BitSet();
  private final BitSet missedACopy = new BitSet();
  private final BitSet withSilentType = new BitSet();
  private boolean complete = true;
  private boolean oneRowAMessage;
  private boolean shadowWroteNothing;
  private long messagesOfMissed;

  KeyAccounts(Scope scope, KeyHistory history) {
    this.scope = scope;
    this.history = history;
    surplus = new byte[scope.slots()];
    forEachRecent(
        (slot, message) -> {
          surplus[slot]--;
          routed.accept(message.routedAt());
        });
  }

  /** When the recent messages were routed. */
  LongSummaryStatistics routed() {
    return routed;
  }

  void addLegacyRow(int slot) {
    surplus[slot]++;
  }

  /** Called once, after legacy's rows are added and before any question below. */
  void readEarlier(Consumer<String> reportedRows) {
    complete =
        history.earlier(
            message -> {
              int slot = scope.slotOf(KeySpellings.folded(message.key()));
              if (slot >= 0) {
                surplus[slot]--;
                returning.set(slot);
                if (!message.mirrored()) {
                  missedACopy.set(slot);
                }
                message.rows().forEach(reportedRows);
              }
            });
    BitSet even = new BitSet();
    BitSet writingTypes = new BitSet();
    forEachRecent(
        (slot, message) -> {
          even.set(slot, surplus[slot] == 0);
          messagesOfMissed += missedACopy.get(slot) ? 1 : 0;
          if (surplus[slot] == 0 && scope.hasShadowRows(slot)) {
            writingTypes.set(message.jobType());
          }
        });
    forEachRecent(
        (slot, message) -> {
          if (!writingTypes.get(message.jobType())) {
            withSilentType.set(slot);
          }
        });
    long keys = scope.keyCounts().inScope();
    oneRowAMessage = keys >= FEWEST_KEYS && even.cardinality() >= NEARLY_ALL * keys;
    shadowWroteNothing = keys >= FEWEST_KEYS && !scope.hasShadowRows();
  }

  /** Why the key's rows may differ though the consumers do the same; null if they may not. */
  @Nullable NotCompared excuse(int slot) {
    if (missedACopy.get(slot)) {
      return NotCompared.NOT_MIRRORED;
    }
    return !complete && returning.get(slot) ? NotCompared.UNKNOWN_HISTORY : null;
  }

  /** Whether the counts show that the key's rows are the work of its known messages. */
  boolean accountsForRows(int slot) {
    boolean even = oneRowAMessage && surplus[slot] == 0;
    return shadowWroteNothing ? even || !returning.get(slot) : even && !withSilentType.get(slot);
  }

  /** The part of the recent messages whose key missed a copy earlier. */
  double missedPart() {
    return (double) messagesOfMissed / Math.max(1, routed.getCount());
  }

  private interface Visitor {
    void visit(int slot, KeyHistory.Recent message);
  }

  private void forEachRecent(Visitor visitor) {
    history.recent(
        message -> {
          int slot = scope.slotOf(KeySpellings.folded(message.key()));
          if (slot >= 0) {
            visitor.visit(slot, message);
          }
        });
  }
}
