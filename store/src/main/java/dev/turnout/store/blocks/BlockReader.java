package dev.turnout.store.blocks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.store.StoreException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Reads what a {@link BlockWriter} packed. */
public final class BlockReader {
  private final ByteBuffer buffer;
  private final int end;
  private final byte[] data;
  private final long writtenAt;

  /** {@code writtenAt} is when it was stored, in epoch milliseconds. */
  public BlockReader(byte[] data, long writtenAt) {
    this.writtenAt = writtenAt;
    if (data[0] < 1 || data[0] > BlockWriter.VERSION) {
      throw new StoreException(
          "The store holds evidence that a newer Turnout wrote, so upgrade Turnout.");
    }
    this.data = data;
    buffer = BlockEntry.wrap(data);
    end = buffer.getInt(1);
  }

  public long writtenAt() {
    return writtenAt;
  }

  /** The job types, labels and versions that the entries refer to by index. Index 0 means none. */
  public List<String> names() {
    List<String> names = new ArrayList<>(List.of(""));
    for (int at = end; at < buffer.capacity(); at += 2 + buffer.getChar(at)) {
      names.add(new String(data, at + 2, buffer.getChar(at), UTF_8));
    }
    return names;
  }

  /** The block's data with each entry and each name replaced. */
  public byte[] rewrite(Function<BlockEntry, byte[]> entries, UnaryOperator<String> names) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(data.length);
    out.write(data, 0, BlockWriter.FIRST_ENTRY);
    forEach(entry -> out.writeBytes(entries.apply(entry)));
    int namesAt = out.size();
    names().stream()
        .skip(1)
        .map(name -> names.apply(name).getBytes(UTF_8))
        .forEach(
            name -> {
              out.write(name.length);
              out.write(name.length >> Byte.SIZE);
              out.writeBytes(name);
            });
    byte[] rewritten = out.toByteArray();
    BlockEntry.wrap(rewritten).putInt(1, namesAt);
    return rewritten;
  }

  /** Visits each entry. One {@link BlockEntry} object is reused, so the action must not keep it. */
  public void forEach(Consumer<BlockEntry> action) {
    BlockEntry entry = new BlockEntry();
    for (int at = BlockWriter.FIRST_ENTRY; at < end; at += entry.length()) {
      action.accept(entry.moveTo(buffer, at));
    }
  }
}
