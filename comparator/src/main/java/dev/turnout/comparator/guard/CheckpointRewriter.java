package dev.turnout.comparator.guard;

import dev.turnout.comparator.join.NameTable;
import dev.turnout.store.blocks.BlockEntry;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Erases from a checkpoint's names and recent messages, and keeps its counts, whose evidence may
 * have expired. It follows the layout of {@link StepTracker#checkpoint}.
 *
 * @param message gives a message's new entries, one after the other
 */
public record CheckpointRewriter(
    Function<List<BlockEntry>, byte[]> message, Predicate<String> erasesName) {

  /** Empty for a checkpoint that no guard could restore. */
  public Optional<byte[]> rewrite(byte[] checkpoint) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataInputStream in =
            new DataInputStream(
                new BufferedInputStream(
                    new InflaterInputStream(new ByteArrayInputStream(checkpoint))));
        DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
      String identity = in.readUTF();
      if (!identity.startsWith(StepTracker.FORMAT + " ")) {
        return Optional.empty();
      }
      out.writeUTF(identity);
      NameTable.copy(in, out, erasesName);
      out.writeLong(in.readLong());
      long judgedAt = in.readLong();
      out.writeLong(judgedAt);
      RecentMessages recent = new RecentMessages();
      recent.sample.read(in, judgedAt);
      recent.read(in);
      recent.all().forEach(tracked -> tracked.replaceEntries(message.apply(tracked.entries())));
      recent.sample.write(out);
      recent.write(out);
      in.transferTo(out);
    } catch (IOException damaged) {
      return Optional.empty();
    }
    return Optional.of(bytes.toByteArray());
  }
}
