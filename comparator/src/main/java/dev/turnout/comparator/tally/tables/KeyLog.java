package dev.turnout.comparator.tally.tables;

import dev.turnout.comparator.join.SpillFile;
import dev.turnout.store.blocks.BlockEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A record per keyed message, in a temporary file when large, that can be read many times. */
final class KeyLog implements AutoCloseable {
  interface Visitor {
    /** {@code outcome} is the same as {@code keyed} for a message that nobody has reported on. */
    void visit(int state, BlockEntry keyed, BlockEntry outcome);
  }

  interface TimedVisitor {
    void visit(int state, BlockEntry keyed, BlockEntry outcome, long liveDoneAt);
  }

  private static final int CHUNK_BYTES = 1 << 20;
  private static final int HEAD_BYTES = 1 + Long.BYTES;

  private final SpillFile spill = new SpillFile();
  private final List<SpillFile.Chunk> chunks = new ArrayList<>();
  private ByteBuffer buffer = BlockEntry.wrap(new byte[CHUNK_BYTES]);
  private long size;

  void add(int state, BlockEntry keyed, BlockEntry outcome, long liveDoneAt) {
    int length = HEAD_BYTES + keyed.length() + outcome.length();
    if (buffer.remaining() < length) {
      chunks.add(spill.write(buffer.flip()));
      buffer = length > buffer.capacity() ? BlockEntry.wrap(new byte[length]) : buffer.clear();
    }
    keyed.copyTo(buffer.put((byte) state).putLong(liveDoneAt));
    outcome.copyTo(buffer);
    size++;
  }

  long size() {
    return size;
  }

  void forEach(Visitor visitor) {
    forEachTimed((state, keyed, outcome, liveDoneAt) -> visitor.visit(state, keyed, outcome));
  }

  void forEachTimed(TimedVisitor visitor) {
    byte[] bytes = new byte[buffer.capacity()];
    for (SpillFile.Chunk chunk : chunks) {
      spill.read(chunk, bytes, 0);
      visit(BlockEntry.wrap(bytes), chunk.length(), visitor);
    }
    visit(buffer, buffer.position(), visitor);
  }

  private static void visit(ByteBuffer records, int end, TimedVisitor visitor) {
    BlockEntry keyed = new BlockEntry();
    BlockEntry outcome = new BlockEntry();
    for (int at = 0; at < end; at += HEAD_BYTES + keyed.length() + outcome.length()) {
      keyed.moveTo(records, at + HEAD_BYTES);
      visitor.visit(
          records.get(at),
          keyed,
          outcome.moveTo(records, at + HEAD_BYTES + keyed.length()),
          records.getLong(at + 1));
    }
  }

  @Override
  public void close() {
    spill.close();
  }
}
