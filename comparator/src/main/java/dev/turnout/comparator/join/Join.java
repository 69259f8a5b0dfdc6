package dev.turnout.comparator.join;

import dev.turnout.messages.Side;
import dev.turnout.store.Entry;
import dev.turnout.store.Entry.Kind;
import dev.turnout.store.Entry.Text;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/**
 * Gathers each message's ledger entries and outcomes. Outcomes join on the message's own id, and
 * those left over on the id that the destination gave it. Ids are compared by 64-bit hash.
 */
public final class Join implements AutoCloseable {
  private final Groups byId;
  private final Groups byDestinationId;
  private final Groups rejoined;
  private final Trail trail = new Trail();
  private boolean destinationIds;

  public Join(long expectedBytes) {
    byId = new Groups(expectedBytes);
    byDestinationId = new Groups(expectedBytes);
    rejoined = new Groups(expectedBytes);
  }

  /** Whether any outcome could be matched to this ledger entry. */
  public static boolean identifies(Entry routed) {
    return routed.has(Text.ID) || routed.has(Text.OTHER_ID);
  }

  /** Adds an outcome, or a ledger entry or dead letter that {@link #identifies} its message. */
  public void add(Entry entry) {
    destinationIds |= entry.kind() != Kind.OUTCOME && entry.has(Text.OTHER_ID);
    byId.add(identity(entry), entry);
  }

  /** Gives each message's history to {@code action}. It is valid only during that call. */
  public void drain(Consumer<Trail> action, DoubleConsumer progress) {
    Groups.Visitor finish = (hash, entries) -> action.accept(trail.of(entries));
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
  private boolean putAside(long hash, List<Entry> entries) {
    boolean routed = false;
    boolean waiting = false;
    for (Entry entry : entries) {
      if (entry.kind() != Kind.OUTCOME) {
        routed = true;
        if (entry.has(Text.OTHER_ID)
            && (entry.kind() == Kind.REPLAYED || !reported(entries, entry.side()))) {
          byDestinationId.add(onSide(entry.hash(Text.OTHER_ID), entry.side()), entry);
          waiting = true;
        }
      }
    }
    for (Entry entry : entries) {
      if (!routed) {
        byDestinationId.add(onSide(hash, entry.side()), entry);
      } else if (waiting) {
        rejoined.add(hash, entry);
      }
    }
    return waiting || !routed;
  }

  private static boolean reported(List<Entry> entries, Side side) {
    for (Entry entry : entries) {
      if (entry.kind() == Kind.OUTCOME && entry.side() == side) {
        return true;
      }
    }
    return false;
  }

  private void translate(long unused, List<Entry> entries) {
    Entry routed = entries.stream().filter(e -> e.kind() != Kind.OUTCOME).findFirst().orElse(null);
    for (Entry entry : entries) {
      if (entry.kind() == Kind.OUTCOME) {
        rejoined.add(identity(routed == null ? entry : routed), entry);
      }
    }
  }

  /** The hash to join on. A message with no id of its own uses the one from its live queue. */
  private static long identity(Entry entry) {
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
