package dev.turnout.comparator.guard;

import dev.turnout.comparator.join.NameTable;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The guard's state for a step, as the store keeps it: compressed Java serialization.
 *
 * <p>The saved classes declare no {@code serialVersionUID} on purpose. When one of them changes,
 * older checkpoints no longer load, and the guard reads the step's evidence again.
 */
record Checkpoint(NameTable names, long lastBlock, long judgedAt, StepMemory.Saved memory)
    implements Serializable {
  private static final int BUFFER_BYTES = 64 << 10;

  /** Stored bytes may create only Turnout's counters and the plain values that those hold. */
  private static final ObjectInputFilter ALLOWED =
      ObjectInputFilter.Config.createFilter(
          "maxdepth=20;maxarray=50000000;dev.turnout.comparator.**;dev.turnout.messages.Side;"
              + "org.roaringbitmap.RoaringBitmap;java.lang.*;java.util.*;!*");

  /** {@code identity} names the step and the settings that the counts depend on. */
  byte[] write(String identity) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater fast = new Deflater(Deflater.BEST_SPEED);
    try (ObjectOutputStream out =
        new ObjectOutputStream(
            new BufferedOutputStream(
                new DeflaterOutputStream(bytes, fast, BUFFER_BYTES), BUFFER_BYTES))) {
      out.writeUTF(identity);
      out.writeObject(this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      fast.end();
    }
    return bytes.toByteArray();
  }

  /** Empty when the bytes are of another identity or another version of Turnout, or damaged. */
  @SuppressWarnings("BanSerializableRead") // The filter limits what they can create.
  static Optional<Checkpoint> read(byte[] bytes, String identity) {
    try (InputStream inflated =
        new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(bytes)))) {
      ObjectInputStream in = new ObjectInputStream(inflated);
      in.setObjectInputFilter(ALLOWED);
      if (!in.readUTF().equals(identity)) {
        return Optional.empty();
      }
      Checkpoint checkpoint = (Checkpoint) in.readObject();
      // Reading to the end verifies the checksum.
      return inflated.read() < 0 ? Optional.of(checkpoint) : Optional.empty();
    } catch (IOException | ClassNotFoundException | RuntimeException unusable) {
      return Optional.empty();
    }
  }
}
