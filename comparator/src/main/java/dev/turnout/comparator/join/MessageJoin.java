package dev.turnout.comparator.join;

import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockEntry.Kind;
import dev.turnout.store.blocks.BlockEntry.Text;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** Gathers each message's ledger entries and outcomes for a report, by {@link MessageIds}. */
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

  /** The entry must be one that {@link MessageIds#isJoined}. */
  public void add(BlockEntry entry) {
    destinationIds |= entry.kind() != Kind.OUTCOME && entry.has(Text.OTHER_ID);
    byId.add(MessageIds.primary(entry), entry);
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
          byDestinationId.add(MessageIds.deliveredAs(entry), entry);
          waiting = true;
        }
      }
    }
    for (BlockEntry entry : entries) {
      if (!routed) {
        byDestinationId.add(MessageIds.reportedAs(entry), entry);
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
        rejoined.add(MessageIds.primary(routed == null ? entry : routed), entry);
      }
    }
  }

  @Override
  public void close() {
    try (byId;
        byDestinationId) {
      rejoined.close();
    }
  }
}
