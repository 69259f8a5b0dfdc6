package dev.turnout.rows.spill;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.BackgroundWork;
import dev.turnout.rows.RowsException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A private temporary file, made on first use and gone when closed or when the process dies. */
final class SpillFile implements AutoCloseable {
  /** The place of one write in the file. */
  record Chunk(long position, int length) {}

  private static final int STAGE_BYTES = 1 << 20;

  private final Function<IOException, RuntimeException> failure;

  private @Nullable FileChannel file;
  private long size;
  // One buffer fills while the other is written.
  private ByteBuffer filling = ByteBuffer.allocate(0);
  private CompletableFuture<ByteBuffer> writing = CompletableFuture.completedFuture(filling);

  SpillFile(Function<IOException, RuntimeException> failure) {
    this.failure = failure;
  }

  static FileChannel temporaryFile() throws IOException {
    return FileChannel.open(
        Files.createTempFile("turnout-", ".spill"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** The failure as a comparison of rows reports it. */
  static RowsException rowsFailure(IOException e) {
    return new RowsException(
        "cannot keep working files in %s (%s); free some space there, or set a sample"
            .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()),
        e);
  }

  /** Appends the buffer's remaining bytes. */
  Chunk write(ByteBuffer bytes) {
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
      file = temporaryFile();
    } catch (IOException e) {
      throw failure.apply(e);
    }
    filling = ByteBuffer.allocate(STAGE_BYTES);
    writing = CompletableFuture.completedFuture(ByteBuffer.allocate(STAGE_BYTES));
  }

  private void send() {
    ByteBuffer full = filling.flip();
    filling = BackgroundWork.await(writing);
    writing = BackgroundWork.start(() -> append(full));
  }

  /** Synchronized because several threads may read at once. */
  private synchronized void flush() {
    if (filling.position() > 0) {
      send();
    }
    BackgroundWork.await(writing);
  }

  private ByteBuffer append(ByteBuffer bytes) {
    try {
      while (bytes.hasRemaining()) {
        requireNonNull(file).write(bytes);
      }
      return bytes.clear();
    } catch (IOException e) {
      throw failure.apply(e);
    }
  }

  void read(Chunk chunk, byte[] into, int offset) {
    flush();
    ByteBuffer target = ByteBuffer.wrap(into, offset, chunk.length());
    try {
      while (target.hasRemaining()) {
        if (requireNonNull(file).read(target, chunk.position() + target.position() - offset) < 0) {
          throw new IOException("the file ended early");
        }
      }
    } catch (IOException e) {
      throw failure.apply(e);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure.apply(e);
    }
  }
}
