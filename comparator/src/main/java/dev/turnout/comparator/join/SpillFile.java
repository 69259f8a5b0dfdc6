package dev.turnout.comparator.join;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A private temporary file, made on first use and gone when closed or when the process dies. */
public final class SpillFile implements AutoCloseable {
  /** The place of one write in the file. */
  public record Chunk(long position, int length) {}

  private static final int STAGE_BYTES = 1 << 20;

  private @Nullable FileChannel file;
  private long size;
  // One buffer fills while the other is written.
  private ByteBuffer filling = ByteBuffer.allocate(0);
  private CompletableFuture<ByteBuffer> writing = CompletableFuture.completedFuture(filling);

  /** Appends the buffer's remaining bytes. */
  public Chunk write(ByteBuffer bytes) {
    Chunk chunk = new Chunk(size, bytes.remaining());
    if (file == null) {
      open();
    }
    while (bytes.hasRemaining()) {
      int length = Math.min(bytes.remaining(), filling.remaining());
      filling.put(bytes.slice(bytes.position(), length));
      bytes.position(bytes.position() + length);
      size += length;
      if (!filling.hasRemaining()) {
        send();
      }
    }
    return chunk;
  }

  private void open() {
    try {
      file =
          FileChannel.open(
              Files.createTempFile("turnout-", ".spill"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
    filling = ByteBuffer.allocateDirect(STAGE_BYTES);
    writing = CompletableFuture.completedFuture(ByteBuffer.allocateDirect(STAGE_BYTES));
  }

  private void send() {
    ByteBuffer full = filling.flip();
    filling = BackgroundWork.await(writing);
    writing = BackgroundWork.start(() -> append(full));
  }

  private ByteBuffer append(ByteBuffer bytes) {
    try {
      while (bytes.hasRemaining()) {
        requireNonNull(file).write(bytes);
      }
      return bytes.clear();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public void read(Chunk chunk, byte[] into, int offset) {
    if (filling.position() > 0) {
      send();
    }
    BackgroundWork.await(writing);
    ByteBuffer target = ByteBuffer.wrap(into, offset, chunk.length());
    try {
      while (target.hasRemaining()) {
        if (requireNonNull(file).read(target, chunk.position() + target.position() - offset) < 0) {
          throw new IOException("the file ended early");
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static UncheckedIOException failure(IOException e) {
    return new UncheckedIOException(
        "A long comparison needs room in %s, which failed: %s."
            .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()),
        e);
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
