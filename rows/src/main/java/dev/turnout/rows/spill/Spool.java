package dev.turnout.rows.spill;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Tagged records, written and then read in order. Beyond a small buffer they go to a temporary
 * file, which only this user can open and which does not outlive the process.
 */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are its own.
public final class Spool implements AutoCloseable {
  @FunctionalInterface
  public interface Reader {
    void accept(long tag, byte[] bytes);
  }

  /** Reads a record without copying it. The buffer is little-endian, and valid only in the call. */
  @FunctionalInterface
  public interface InPlaceReader {
    void accept(long tag, ByteBuffer bytes, int start, int length);
  }

  static final int BUFFER_BYTES = 32 << 10;

  /** A record starts with its tag and its length. */
  static final int HEAD_BYTES = Long.BYTES + Integer.BYTES;

  private final SpillFile file;
  private final int bufferBytes;
  private final List<SpillFile.Chunk> chunks = new ArrayList<>();
  private ByteBuffer buffer = wrap(new byte[0]);
  private long records;
  private long bytes;
  private long lastTag;
  private boolean hasManyTags;

  public Spool() {
    this(SpillFile::rowsFailure);
  }

  /** {@code failure} gives the exception to throw when the disk fails. */
  public Spool(Function<IOException, RuntimeException> failure) {
    this(new SpillFile(failure), BUFFER_BYTES);
  }

  /** Spools may share a file, which closing any of them closes. */
  Spool(SpillFile file, int bufferBytes) {
    this.file = file;
    this.bufferBytes = bufferBytes;
  }

  public void add(long tag) {
    append(tag, 0);
  }

  public void add(long tag, byte[] payload) {
    append(tag, payload.length).put(payload);
    writeOutOversized();
  }

  /** Call once a record is complete. Hundreds of spools could not each hold on to a huge one. */
  void writeOutOversized() {
    if (buffer.capacity() > bufferBytes) {
      chunks.add(file.write(buffer.flip()));
      buffer = wrap(new byte[0]);
    }
  }

  /** Starts a record. The caller must put exactly {@code length} bytes into the buffer it gets. */
  public ByteBuffer append(long tag, int length) {
    int size = HEAD_BYTES + length;
    if (buffer.remaining() < size) {
      makeRoom(size);
    }
    hasManyTags |= records > 0 && tag != lastTag;
    lastTag = tag;
    records++;
    bytes += size;
    return buffer.putLong(tag).putInt(length);
  }

  private void makeRoom(int size) {
    if (buffer.position() + size > bufferBytes) {
      chunks.add(file.write(buffer.flip()));
      buffer.clear();
    }
    int used = buffer.position();
    int capacity = Math.max(used + size, Math.min(bufferBytes, 2 * buffer.capacity()));
    if (capacity != buffer.capacity()) {
      buffer = wrap(Arrays.copyOf(buffer.array(), capacity)).position(used);
    }
  }

  public long records() {
    return records;
  }

  boolean hasManyTags() {
    return hasManyTags;
  }

  public long bytes() {
    return bytes;
  }

  public void forEach(Reader reader) {
    forEachInPlace(
        (tag, from, start, length) ->
            reader.accept(tag, Arrays.copyOfRange(from.array(), start, start + length)));
  }

  public void forEachInPlace(InPlaceReader reader) {
    byte[] loaded = new byte[chunks.stream().mapToInt(SpillFile.Chunk::length).max().orElse(0)];
    for (SpillFile.Chunk chunk : chunks) {
      file.read(chunk, loaded, 0);
      visit(wrap(loaded), chunk.length(), reader);
    }
    visit(buffer, buffer.position(), reader);
  }

  /** Copies all records into the array, which must hold {@link #bytes}. */
  ByteBuffer load(byte[] into) {
    int at = 0;
    for (SpillFile.Chunk chunk : chunks) {
      file.read(chunk, into, at);
      at += chunk.length();
    }
    System.arraycopy(buffer.array(), 0, into, at, buffer.position());
    return wrap(into);
  }

  static void visit(ByteBuffer records, int end, InPlaceReader reader) {
    for (int at = 0; at < end; ) {
      int length = lengthAt(records, at + HEAD_BYTES);
      reader.accept(records.getLong(at), records, at + HEAD_BYTES, length);
      at += HEAD_BYTES + length;
    }
  }

  /** The length of the record whose own bytes start there. */
  static int lengthAt(ByteBuffer records, int start) {
    return records.getInt(start - Integer.BYTES);
  }

  private static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() {
    buffer = wrap(new byte[0]);
    file.close();
  }
}
