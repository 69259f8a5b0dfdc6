package dev.turnout.shadowwriter.files;

import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.LineReader;
import dev.turnout.shadowwriter.outcomes.OutcomeBatch;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.tables.CursorTable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Makes one pass over a side's outcome files, storing new lines and positions atomically. */
final class FileTailer {
  /**
   * Another process stored these lines first, or a file was rotated, so the pass must start again.
   */
  static final class StalePassException extends Exception {}

  /**
   * A summary of the side's files on all replicas.
   *
   * @param torn the names of those that end mid-line
   */
  record FileSummary(int files, List<String> torn) {}

  private static final Duration ABANDONED = Duration.ofMinutes(5);
  private static final Duration SAME_TIME = Duration.ofMillis(100);

  private final Store store;
  private final RouteConfig route;
  private final Side side;
  private final Path folder;
  private final ObjDoubleConsumer<String> progress;
  private final ReadingReplica replica;
  private final String cursor;
  private final List<IOException> failures = new ArrayList<>();
  private FilePositions positions;
  private @Nullable String stored;

  FileTailer(
      Store store,
      RouteConfig route,
      Side side,
      Path folder,
      ObjDoubleConsumer<String> progress,
      ReadingReplica replica)
      throws IOException {
    this.progress = progress;
    this.store = store;
    this.route = route;
    this.side = side;
    this.folder = folder;
    this.replica = replica;
    cursor = "outcomes " + side.label();
    stored = store.cursors().get(route.name(), cursor).orElse(null);
    positions = new FilePositions(stored, replica, store.clock().millis());
  }

  /** Reads all that it can, then throws the first failure. */
  FileSummary read(FileListing listing) throws IOException, StalePassException {
    failures.addAll(listing.failures());
    try {
      positions.pairWith(listing, failures);
    } catch (NoSuchFileException rotatedJustNow) {
      throw new StalePassException();
    }
    for (LogFile file : positions.files()) {
      try {
        readFile(file, listing);
      } catch (NoSuchFileException rotatedJustNow) {
        throw new StalePassException();
      } catch (IOException e) {
        failures.add(e);
      }
    }
    if (!commit(List.of())) {
      throw new StalePassException();
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    List<FilePosition> present = positions.present();
    return new FileSummary(
        present.size(),
        present.stream().filter(FilePosition::torn).map(p -> name(Path.of(p.path()))).toList());
  }

  private void readFile(LogFile file, FileListing listing) throws IOException, StalePassException {
    Instant now = Instant.now();
    Instant modified = Instant.ofEpochMilli(Math.min(file.modified(), now.toEpochMilli()));
    boolean abandoned = modified.plus(ABANDONED).isBefore(now);
    FilePosition reached = positions.in(file);
    if (reached.hasSeenAll(file) && !(reached.torn() && abandoned)) {
      return;
    }
    OutcomeBatch batch =
        new OutcomeBatch(store, route, side, name(file.path()), inStoreTime(modified));
    while (true) {
      FilePosition from = positions.mine(reached, file);
      reached =
          replica
              .watchdog()
              .call(file.path().toString(), step -> fill(batch, file, from, abandoned, step));
      List<Block> blocks = batch.drain();
      positions.move(file, reached);
      while (!commit(blocks)) {
        // Move back first: if reloading fails, a later commit must not skip these lines.
        positions.move(file, from);
        reload(listing);
        if (!positions.in(file).isAt(from) || !positions.isStillIn(reached, file)) {
          throw new StalePassException();
        }
        positions.move(file, reached);
      }
      if (reached.hasSeenAll(file)) {
        return;
      }
      progress.accept("reading " + name(file.path()), (double) reached.offset() / file.size());
    }
  }

  /** Reads until the batch is full or the file ends, and gives the position reached. */
  private static FilePosition fill(
      OutcomeBatch batch, LogFile file, FilePosition start, boolean abandoned, Runnable step)
      throws IOException {
    long source = start.origin().hashCode() * 0x1_0000_0001L;
    long offset = start.offset();
    long number = start.lines();
    boolean torn = false;
    try (FileChannel channel = FileChannel.open(file.path())) {
      if (LogFile.at(file.path()).filter(at -> at.identity().equals(file.identity())).isEmpty()) {
        throw new NoSuchFileException(file.path().toString());
      }
      LineReader lines = new LineReader(Channels.newInputStream(channel.position(offset)), offset);
      while (offset < file.size() && lines.next()) {
        step.run();
        if (!lines.ended() && !abandoned) {
          // The position stays before this unfinished line. Reading it twice does no harm.
          torn = !batch.addIfWhole(lines, source + offset);
          break;
        }
        batch.add(lines, ++number, source + offset);
        offset = lines.endOffset();
        if (batch.full()) {
          return start.advanced(channel, offset, number, null, false);
        }
      }
      return start.advanced(channel, offset, number, file, torn);
    }
  }

  /** A file is dated by this machine's clock, which may be set differently from the store's. */
  private Instant inStoreTime(Instant modified) {
    Duration offset = Duration.between(Instant.now(), store.clock().instant());
    return offset.abs().compareTo(SAME_TIME) < 0 ? modified : modified.plus(offset);
  }

  /**
   * Reloads the positions after another replica has written, so that this one can keep its batch.
   * All replicas share one cursor, so a slow one that dropped its batch might never store any.
   */
  private void reload(FileListing listing) throws IOException, StalePassException {
    String latest = store.cursors().get(route.name(), cursor).orElse(null);
    FilePositions reloaded = new FilePositions(latest, replica, store.clock().millis());
    reloaded.pairWith(listing, failures);
    if (!reloaded.hasFilesOf(positions)) {
      throw new StalePassException();
    }
    stored = latest;
    positions = reloaded;
  }

  /** False when another process has moved the cursor. */
  private boolean commit(List<Block> blocks) {
    String next = positions.toJson();
    if (blocks.isEmpty() && next.equals(stored)) {
      return true;
    }
    if (!store
        .evidence()
        .append(route.name(), blocks, new CursorTable.Move(cursor, stored, next))) {
      return false;
    }
    stored = next;
    return true;
  }

  private String name(Path file) {
    return (file.startsWith(folder) ? folder.relativize(file) : file).toString();
  }
}
