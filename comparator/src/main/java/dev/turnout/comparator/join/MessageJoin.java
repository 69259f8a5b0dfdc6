package dev.turnout.comparator.join;

import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Kind;
import dev.turnout.store.blocks.BlockEntry.Text;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/**
 * Gathers each message's ledger entries and outcomes. Outcomes join on the message's own id, and
 * those left over on the id that the destination gave it. Ids are compared by 64-bit hash.
 */
public final class MessageJoin implements AutoCloseable {
  private final EntryGrouper byId;
  private final EntryGrouper byDestinationId;
  private final EntryGrouper rejoined;
  private final MessageHistory history = new MessageHistory();
  private boolean destinationIds;

  public MessageJoin(long expectedBytes) {
    byId = new EntryGrouper(expectedBytes);
    byDestinationId = new EntryGrouper(expectedBytes);
    rejoined = new EntryGrouper(expectedBytes);
  }

  /** Whether any outcome could be matched to this ledger entry. */
  public static boolean identifies(BlockEntry routed) {
    return routed.has(Text.ID) || routed.has(Text.OTHER_ID);
  }

  /** Adds an outcome, or a ledger entry or dead letter that {@link #identifies} its message. */
  public void add(BlockEntry entry) {
    destinationIds |= entry.kind() != Kind.OUTCOME && entry.has(Text.OTHER_ID);
    byId.add(identity(entry), entry);
  }

  /** Gives each message's history to {@code action}. It is valid only during that call. */
  public void drain(Consumer<MessageHistory> action, DoubleConsumer progress) {
    EntryGrouper.Visitor finish = (hash, entries) -> action.accept(history.of(entries));
    byId.drain(
        (hash, entries) -> {
          if (!destinationIds || !putAside(hash, entries)) {
            finish.visit(hash, entries);
          }
        },
        progress);
    byDestinationId.drain(this::translate, done -> {});
    rejoined.drain(finish, done -> {});
  }

  /** Returns true if it held the entries back for the second join, on the destination's id. */
  private boolean putAside(long hash, List<BlockEntry> entries) {
    boolean routed = false;
    boolean waiting = false;
    for (BlockEntry entry : entries) {
      if (entry.kind() != Kind.OUTCOME) {
        routed = true;
        if (entry.has(Text.OTHER_ID)
            && (entry.kind() == Kind.REPLAYED || !reported(entries, entry.side()))) {
          byDestinationId.add(onSide(entry.hash(Text.OTHER_ID), entry.side()), entry);
          waiting = true;
        }
      }
    }
    for (BlockEntry entry : entries) {
      if (!routed) {
        byDestinationId.add(onSide(hash, entry.side()), entry);
      } else if (waiting) {
        rejoined.add(hash, entry);
      }
    }
    return waiting || !routed;
  }

  private static boolean reported(List<BlockEntry> entries, Side side) {
    for (BlockEntry entry : entries) {
      if (entry.kind() == Kind.OUTCOME && entry.side() == side) {
        return true;
      }
    }
    return false;
  }

  private void translate(long unused, List<BlockEntry> entries) {
    BlockEntry routed =
        entries.stream().filter(e -> e.kind() != Kind.OUTCOME).findFirst().orElse(null);
    for (BlockEntry entry : entries) {
      if (entry.kind() == Kind.OUTCOME) {
        rejoined.add(identity(routed == null ? entry : routed), entry);
      }
    }
  }

  /** The hash to join on. A message with no id of its own uses the one from its live queue. */
  private static long identity(BlockEntry entry) {
    if (entry.has(Text.ID)) {
      return entry.hash(Text.ID);
    }
    if (entry.kind() == Kind.OUTCOME) {
      return onSide(entry.fingerprint(), entry.side());
    }
    return entry.hasOriginalId()
        ? onSide(entry.originalIdHash(), entry.copiesCandidate() ? Side.CANDIDATE : Side.LEGACY)
        : onSide(entry.hash(Text.OTHER_ID), entry.side());
  }

  /** Mixes the side into an id's hash, because two queues may hand out the same ids. */
  public static long onSide(long hash, Side side) {
    return hash + 0x9E3779B97F4A7C15L * side.label().hashCode();
  }

  @Override
  public void close() {
    try (byId;
        byDestinationId) {
      rejoined.close();
    }
  }
}
