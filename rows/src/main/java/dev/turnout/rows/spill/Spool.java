package dev.turnout.rows.spill;

import dev.turnout.rows.RowsException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Tagged records, written and then read in order. Beyond a small buffer they go to a temporary
 * file, which only this user can open and which does not outlive the process.
 */
public final class Spool implements AutoCloseable {
  @FunctionalInterface
  public interface Reader {
    void accept(long tag, byte[] bytes);
  }

  private static final int BUFFER_BYTES = 32 << 10;
  private static final byte[] NOTHING = {};
  private static final int HEAD_BYTES = Long.BYTES + Integer.BYTES;

  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private @Nullable FileChannel file;
  private long records;
  private long bytes;
  private long lastTag;
  private boolean hasManyTags;

  public void add(long tag) {
    add(tag, NOTHING);
  }

  public void add(long tag, byte[] payload) {
    int size = HEAD_BYTES + payload.length;
    if (buffer.capacity() == 0) {
      buffer = ByteBuffer.allocate(BUFFER_BYTES);
    }
    if (size > buffer.remaining()) {
      write(buffer.flip());
      buffer.clear();
    }
    if (size > buffer.remaining()) {
      write(ByteBuffer.allocate(size).putLong(tag).putInt(payload.length).put(payload).flip());
    } else {
      buffer.putLong(tag).putInt(payload.length).put(payload);
    }
    hasManyTags |= records > 0 && tag != lastTag;
    lastTag = tag;
    records++;
    bytes += size;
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
    try {
      InputStream stream = new ByteArrayInputStream(buffer.array(), 0, buffer.position());
      if (file != null) {
        InputStream written =
            new FilterInputStream(Channels.newInputStream(file.position(0))) {
              @Override
              public void close() {
                // SequenceInputStream closes each stream at its end, but the file may be reread.
              }
            };
        stream = new SequenceInputStream(written, stream);
      }
      InputStream in = new BufferedInputStream(stream, BUFFER_BYTES);
      ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
      for (long left = records; left > 0; left--) {
        fill(in, head.array());
        reader.accept(head.getLong(0), fill(in, new byte[head.getInt(Long.BYTES)]));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    buffer = ByteBuffer.allocate(0);
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  static FileChannel temporaryFile() throws IOException {
    return FileChannel.open(
        Files.createTempFile("turnout-rows", null),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  static RowsException failure(IOException e) {
    return new RowsException(
        "cannot keep working files in "
            + System.getProperty("java.io.tmpdir")
            + " ("
            + e.getMessage()
            + "); free some space there, or set a sample",
        e);
  }

  private static byte[] fill(InputStream in, byte[] target) throws IOException {
    if (in.readNBytes(target, 0, target.length) < target.length) {
      throw new IOException("a file was cut short");
    }
    return target;
  }

  private void write(ByteBuffer data) {
    try {
      if (file == null) {
        file = temporaryFile();
      }
      while (data.hasRemaining()) {
        file.write(data);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
