package dev.turnout.shadowwriter.files;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.Json;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All replicas' positions in one side's outcome files, matched to the files on this machine. A
 * missing file may be on another machine, so only its last reader drops its position at once.
 */
final class FilePositions {
  /** A position, and its file if this replica has that. */
  private static final class Slot {
    FilePosition position;
    @Nullable LogFile file;

    Slot(FilePosition position) {
      this.position = position;
    }
  }

  /** Files that do not change are marked as seen once in each such period, all in one write. */
  private static final Duration PERIOD = Duration.ofMinutes(10);

  private static final Duration FORGET_AFTER = Duration.ofDays(1);

  private final ReadingReplica replica;
  private final long period;
  private final List<Slot> slots = new ArrayList<>();

  /** The slots that have a file here, by its identity. */
  private final Map<String, Slot> here = new HashMap<>();

  /** Caches folder listings, so that each of the other replicas' files costs no new search. */
  private final Map<Path, List<LogFile>> folders = new ConcurrentHashMap<>();

  FilePositions(@Nullable String stored, ReadingReplica replica, long nowMillis)
      throws IOException {
    this.replica = replica;
    period = nowMillis - nowMillis % PERIOD.toMillis();
    if (stored != null) {
      for (FilePosition known : Json.MAPPER.readValue(stored, FilePosition[].class)) {
        slots.add(new Slot(known));
      }
    }
  }

  /**
   * Finds each position's file, and starts a position for each new file. A file that cannot be
   * looked at adds to the failures and keeps its position.
   *
   * @throws NoSuchFileException when a file was rotated just now
   */
  void pairWith(FileListing listing, List<IOException> failures) throws NoSuchFileException {
    Map<Path, LogFile> listed = new HashMap<>();
    listing.files().forEach(file -> listed.put(file.path(), file));
    Set<String> paired = new HashSet<>();
    Set<Slot> forgotten = new HashSet<>();
    for (Slot slot : furthestFirst()) {
      FilePosition known = slot.position;
      boolean covered = listing.covers(Path.of(known.origin()));
      LogFile sameName = listed.get(Path.of(known.path()));
      try {
        LogFile file = covered ? find(known, sameName) : null;
        if (file != null && paired.add(file.identity())) {
          slot.file = file;
          here.put(file.identity(), slot);
          slot.position =
              known.seen() < period
                  ? mine(known, file)
                  : known.in(file, known.reader(), known.seen());
        } else if ((covered && isMine(known))
            || (listing.failures().isEmpty() && period - known.seen() > FORGET_AFTER.toMillis())) {
          forgotten.add(slot);
        }
      } catch (NoSuchFileException rotatedJustNow) {
        throw rotatedJustNow;
      } catch (IOException e) {
        failures.add(e);
        // Otherwise the file would count as new, and be read again from its start.
        paired.add(known.identity());
        paired.add(sameName == null ? known.identity() : sameName.identity());
      }
    }
    slots.removeAll(forgotten);
    for (LogFile file : listing.files()) {
      if (paired.add(file.identity())) {
        Slot slot = new Slot(mine(FilePosition.start(file), file));
        slot.file = file;
        here.put(file.identity(), slot);
        slots.add(slot);
      }
    }
  }

  /** If two machines' files start alike, two positions fit one file, and the furthest wins. */
  private List<Slot> furthestFirst() {
    return slots.stream()
        .sorted(Comparator.comparingLong(slot -> -slot.position.offset()))
        .toList();
  }

  private @Nullable LogFile find(FilePosition known, @Nullable LogFile sameName)
      throws IOException {
    if (sameName != null && known.hasSeenAll(sameName)) {
      return sameName;
    }
    // A position that is about to be forgotten needs a fresh search.
    Map<Path, List<LogFile>> searched = isMine(known) ? new HashMap<>() : folders;
    return replica
        .watchdog()
        .call(known.path(), progress -> known.follow(searched, progress))
        .orElse(null);
  }

  private boolean isMine(FilePosition position) {
    return replica.id().equals(position.reader());
  }

  /** The same position, marked as seen by this replica now. */
  FilePosition mine(FilePosition position, LogFile file) {
    return position.in(file, replica.id(), period);
  }

  /** This replica's files, in the order in which they were found. */
  List<LogFile> files() {
    return slots.stream().flatMap(slot -> Stream.ofNullable(slot.file)).toList();
  }

  boolean hasFilesOf(FilePositions other) {
    return here.keySet().equals(other.here.keySet());
  }

  FilePosition in(LogFile file) {
    return requireNonNull(here.get(file.identity())).position;
  }

  void move(LogFile file, FilePosition to) {
    requireNonNull(here.get(file.identity())).position = to;
  }

  /** Whether the file still holds what was read up to that position. False after a truncation. */
  boolean isStillIn(FilePosition reached, LogFile file) throws IOException {
    LogFile found = find(reached, null);
    return found != null && found.identity().equals(file.identity());
  }

  /** The positions whose file exists here, or was seen lately on another host. */
  List<FilePosition> present() {
    return slots.stream()
        .filter(slot -> slot.file != null || isElsewhere(slot.position))
        .map(slot -> slot.position)
        .toList();
  }

  private boolean isElsewhere(FilePosition position) {
    return position.reader() != null
        && !replica.sharesHostWith(position.reader())
        && period - position.seen() <= PERIOD.toMillis();
  }

  String toJson() {
    return Json.write(slots.stream().map(slot -> slot.position).toList());
  }
}
