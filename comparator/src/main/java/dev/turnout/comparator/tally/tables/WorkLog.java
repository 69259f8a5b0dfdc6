package dev.turnout.comparator.tally.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.messages.Side;
import dev.turnout.rows.spill.Spool;
import dev.turnout.store.blocks.BlockEntry;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Records when the live sides worked on each keyed message, in a temporary file when large. */
final class WorkLog implements AutoCloseable {
  private static final int HEAD_BYTES = 1 + Long.BYTES + Integer.BYTES;

  private final Spool spool = new Spool();

  void add(MessageHistory history) {
    BlockEntry keyed = history.keyed();
    if (keyed != null) {
      String key =
          keyed.forgotten()
              ? Work.FORGOTTEN
              : Objects.requireNonNull(keyed.text(BlockEntry.Text.KEY));
      add(history, key, Side.LEGACY, history.onSide(Side.CANDIDATE).routed());
      add(history, key, Side.CANDIDATE, history.onSide(Side.LEGACY).routed());
    }
  }

  private void add(
      MessageHistory history, String key, Side side, @Nullable BlockEntry routedElsewhere) {
    SideHistory onSide = history.onSide(side);
    BlockEntry last = onSide.last();
    BlockEntry first = onSide.routed() == null ? last : onSide.routed();
    if (first == null) {
      return;
    }
    // A message that was reclaimed or replayed to the other side never finishes on this one.
    boolean left = routedElsewhere != null && routedElsewhere.time() > first.time();
    if (last != null && (left || onSide.finalOutcome() != null)) {
      write(key, side, first.time(), Math.max(first.time(), last.time()), history.id());
    } else if (!left) {
      write(key, side, first.time(), Work.IN_FLIGHT, history.id());
    }
  }

  private void write(String key, Side side, long routedAt, long endedAt, @Nullable String id) {
    byte[] texts = (key + Objects.requireNonNullElse(id, "")).getBytes(UTF_8);
    spool.add(
        routedAt,
        ByteBuffer.allocate(HEAD_BYTES + texts.length)
            .put((byte) (side == Side.LEGACY ? 0 : 1))
            .putLong(endedAt)
            .putInt(key.length())
            .put(texts)
            .array());
  }

  void forEach(Consumer<Work> each) {
    spool.forEach(
        (routedAt, bytes) -> {
          ByteBuffer head = ByteBuffer.wrap(bytes);
          Side side = head.get() == 0 ? Side.LEGACY : Side.CANDIDATE;
          long endedAt = head.getLong();
          int keyLength = head.getInt();
          String texts = new String(bytes, HEAD_BYTES, bytes.length - HEAD_BYTES, UTF_8);
          String id = texts.length() == keyLength ? null : texts.substring(keyLength);
          each.accept(new Work(texts.substring(0, keyLength), side, routedAt, endedAt, id));
        });
  }

  @Override
  public void close() {
    spool.close();
  }
}
