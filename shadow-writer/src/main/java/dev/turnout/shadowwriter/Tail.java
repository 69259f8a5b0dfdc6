package dev.turnout.shadowwriter;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Block;
import dev.turnout.store.Cursors;
import dev.turnout.store.Store;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/** One pass over one side's files. Lines and positions are stored together. */
final class Tail {
  /**
   * Another process stored these lines first, or a file was rotated, so the pass must start again.
   */
  static final class Overtaken extends Exception {}

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration ABANDONED = Duration.ofMinutes(5);
  private static final Duration SAME_TIME = Duration.ofMillis(100);

  private final Store store;
  private final RouteConfig route;
  private final Side side;
  private final Path folder;
  private final ObjDoubleConsumer<String> progress;
  private final String cursor;
  private final List<Position> positions = new ArrayList<>();
  private final List<IOException> failures = new ArrayList<>();
  private final Set<String> unreadable = new HashSet<>();
  private @Nullable String stored;

  Tail(Store store, RouteConfig route, Side side, Path folder, ObjDoubleConsumer<String> progress) {
    this.progress = progress;
    this.store = store;
    this.route = route;
    this.side = side;
    this.folder = folder;
    this.cursor = "outcomes " + side.label();
    this.stored = store.cursors().get(route.name(), cursor).orElse(null);
  }

  /** Reads all that it can, then throws the first failure. Returns the files that end mid-line. */
  List<String> read(List<Glob> globs, List<LogFile> found) throws IOException, Overtaken {
    Map<String, LogFile> files = new HashMap<>();
    for (Position known :
        stored == null ? new Position[0] : JSON.readValue(stored, Position[].class)) {
      if (globs.stream().anyMatch(glob -> glob.matches(Path.of(known.origin())))) {
        follow(known, files);
      }
    }
    for (LogFile file : found) {
      if (!unreadable.contains(file.identity())
          && files.putIfAbsent(file.identity(), file) == null) {
        positions.add(Position.start(file));
      }
    }
    for (int i = 0; i < positions.size(); i++) {
      LogFile file = files.get(positions.get(i).identity());
      try {
        if (file != null) {
          readFile(i, file);
        }
      } catch (NoSuchFileException rotatedJustNow) {
        throw new Overtaken();
      } catch (IOException e) {
        failures.add(e);
      }
    }
    commit(List.of());
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return positions.stream().filter(Position::torn).map(p -> name(Path.of(p.path()))).toList();
  }

  private void follow(Position known, Map<String, LogFile> files) throws Overtaken {
    try {
      LogFile file = known.follow().orElse(null);
      if (file != null && files.putIfAbsent(file.identity(), file) == null) {
        positions.add(known.in(file));
      }
    } catch (NoSuchFileException rotatedJustNow) {
      throw new Overtaken();
    } catch (IOException e) {
      // Its place is kept, or it would be read from its start once it can be read again.
      failures.add(e);
      unreadable.add(known.identity());
      positions.add(known);
    }
  }

  private void readFile(int index, LogFile file) throws IOException, Overtaken {
    Position start = positions.get(index);
    Instant now = Instant.now();
    Instant modified = Instant.ofEpochMilli(Math.min(file.modified(), now.toEpochMilli()));
    boolean abandoned = modified.plus(ABANDONED).isBefore(now);
    if (start.hasSeenAll(file) && !(start.torn() && abandoned)) {
      return;
    }
    OutcomeBatch batch = new OutcomeBatch(route, side, name(file.path()), inStoreTime(modified));
    long source = start.origin().hashCode() * 0x1_0000_0001L;
    long offset = start.offset();
    long number = start.lines();
    boolean torn = false;
    try (FileChannel channel = FileChannel.open(file.path())) {
      if (LogFile.at(file.path()).filter(at -> at.identity().equals(file.identity())).isEmpty()) {
        throw new Overtaken();
      }
      Lines lines = new Lines(Channels.newInputStream(channel.position(offset)), offset);
      while (offset < file.size() && lines.next()) {
        if (!lines.ended() && !abandoned) {
          // The position stays before it: more may follow, and reading it twice changes nothing.
          torn = !batch.addIfWhole(lines, source + offset);
          break;
        }
        batch.add(lines, ++number, source + offset);
        offset = lines.endOffset();
        if (batch.full()) {
          positions.set(index, start.advanced(channel, offset, number));
          commit(batch.drain());
          progress.accept("reading " + name(file.path()), (double) offset / file.size());
        }
      }
      positions.set(index, start.advanced(channel, offset, number).atEndOf(file, torn));
    }
    commit(batch.drain());
  }

  /** A file is dated by this machine's clock, which may be set differently from the store's. */
  private Instant inStoreTime(Instant modified) {
    Duration offset = Duration.between(Instant.now(), store.clock().instant());
    return offset.abs().compareTo(SAME_TIME) < 0 ? modified : modified.plus(offset);
  }

  private void commit(List<Block> blocks) throws JsonProcessingException, Overtaken {
    String next = JSON.writeValueAsString(positions);
    if (blocks.isEmpty() && next.equals(stored)) {
      return;
    }
    if (!store.evidence().append(route.name(), blocks, new Cursors.Move(cursor, stored, next))) {
      throw new Overtaken();
    }
    stored = next;
  }

  private String name(Path file) {
    return (file.startsWith(folder) ? folder.relativize(file) : file).toString();
  }
}
