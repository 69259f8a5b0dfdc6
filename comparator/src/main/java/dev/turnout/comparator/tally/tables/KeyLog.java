package dev.turnout.comparator.tally.tables;

import dev.turnout.comparator.join.EntryGrouper;
import dev.turnout.rows.spill.Spool;
import dev.turnout.store.blocks.BlockEntry;
import java.nio.ByteBuffer;

/** A record per keyed message, in a temporary file when large, that can be read many times. */
final class KeyLog implements AutoCloseable {
  interface Visitor {
    /** {@code outcome} is the same as {@code keyed} for a message that nobody has reported on. */
    void visit(int state, BlockEntry keyed, BlockEntry outcome);
  }

  interface TimedVisitor {
    void visit(int state, BlockEntry keyed, BlockEntry outcome, long liveDoneAt);
  }

  private final Spool spool = new Spool(EntryGrouper::diskFailure);

  void add(int state, BlockEntry keyed, BlockEntry outcome, long liveDoneAt) {
    ByteBuffer record = spool.append(liveDoneAt, 1 + keyed.length() + outcome.length());
    keyed.copyTo(record.put((byte) state));
    outcome.copyTo(record);
  }

  long size() {
    return spool.records();
  }

  void forEach(Visitor visitor) {
    forEachTimed((state, keyed, outcome, liveDoneAt) -> visitor.visit(state, keyed, outcome));
  }

  void forEachTimed(TimedVisitor visitor) {
    BlockEntry keyed = new BlockEntry();
    BlockEntry outcome = new BlockEntry();
    spool.forEachInPlace(
        (liveDoneAt, bytes, start, length) -> {
          keyed.moveTo(bytes, start + 1);
          outcome.moveTo(bytes, start + 1 + keyed.length());
          visitor.visit(bytes.get(start), keyed, outcome, liveDoneAt);
        });
  }

  @Override
  public void close() {
    spool.close();
  }
}
