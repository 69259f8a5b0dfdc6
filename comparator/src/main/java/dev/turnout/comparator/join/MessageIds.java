package dev.turnout.comparator.join;

import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Kind;
import dev.turnout.store.blocks.BlockEntry.Text;

/**
 * The rule for which entries belong to one message, for reports and the guard alike. Entries with
 * the same {@link #primary} id do. Failing that, an outcome belongs to the ledger entry that was
 * {@link #deliveredAs} what it is {@link #reportedAs}. Ids are compared by 64-bit hash.
 */
public final class MessageIds {
  private MessageIds() {}

  /** Whether the entry is about one message, and has an id that can be matched. */
  public static boolean isJoined(BlockEntry entry) {
    return switch (entry.kind()) {
      case OUTCOME -> true;
      case ROUTED, REPLAYED -> entry.has(Text.ID) || entry.has(Text.OTHER_ID);
      case DEAD, CALL -> entry.has(Text.ID);
      case UNTRACKED, SKIPPED, BAD_LINES -> false;
    };
  }

  /** The message's own id, else the one from its live queue. An outcome with none stands alone. */
  public static long primary(BlockEntry entry) {
    if (entry.has(Text.ID)) {
      return entry.hash(Text.ID);
    }
    return onSide(samplingHash(entry), isCopy(entry) ? originalSide(entry) : entry.side());
  }

  /** The id that the destination gave a ledger entry's message, which must have one. */
  public static long deliveredAs(BlockEntry routed) {
    return onSide(routed.hash(Text.OTHER_ID), routed.side());
  }

  /** The entry's id, read as one that its side's queue gave out. */
  public static long reportedAs(BlockEntry entry) {
    return onSide(primary(entry), entry.side());
  }

  /** The hash behind {@link #primary}, without the side, which decides if a sample keeps it. */
  public static long samplingHash(BlockEntry entry) {
    if (entry.has(Text.ID)) {
      return entry.hash(Text.ID);
    } else if (entry.kind() == Kind.OUTCOME) {
      return entry.fingerprint();
    }
    return isCopy(entry) ? entry.originalIdHash() : entry.hash(Text.OTHER_ID);
  }

  /** The live side whose message a shadow's ledger entry is a copy of. */
  public static Side originalSide(BlockEntry copy) {
    return copy.copiesCandidate() ? Side.CANDIDATE : Side.LEGACY;
  }

  private static boolean isCopy(BlockEntry entry) {
    return entry.kind() != Kind.OUTCOME && entry.hasOriginalId();
  }

  /** Mixes the side into an id's hash, because two queues may hand out the same ids. */
  private static long onSide(long hash, Side side) {
    return hash + 0x9E3779B97F4A7C15L * side.label().hashCode();
  }
}
