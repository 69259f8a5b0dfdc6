package dev.turnout.shadowwriter.files;

import static java.util.Objects.requireNonNull;

import dev.turnout.store.blocks.BlockEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far one outcome file has been read. It is stored as JSON, so keep the components' names.
 *
 * @param origin its name when a pattern found it
 * @param check a hash of the bytes before {@code offset}, to notice a truncated or replaced file
 * @param size with {@code modified}, the file when it was last read to its end
 * @param torn whether it ended in a half-written line
 * @param reader the replica that last saw the file; null where an earlier version stored this
 * @param seen roughly when it saw the file, in epoch milliseconds
 */
record FilePosition(
    String origin,
    String path,
    String identity,
    long offset,
    long lines,
    long check,
    long size,
    long modified,
    boolean torn,
    @Nullable String reader,
    long seen) {
  private static final int CHECKED_BYTES = 2048;

  static FilePosition start(LogFile file) {
    String path = file.path().toString();
    return new FilePosition(path, path, file.identity(), 0, 0, 0, -1, -1, false, null, 0);
  }

  /** The same position in the file that now holds it, as a replica saw that at a time. */
  FilePosition in(LogFile file, @Nullable String replica, long at) {
    String name = file.path().toString();
    return new FilePosition(
        origin, name, file.identity(), offset, lines, check, size, modified, torn, replica, at);
  }

  /** {@code whole} is the file if it has been read to its end, and otherwise null. */
  FilePosition advanced(
      FileChannel file, long to, long linesRead, @Nullable LogFile whole, boolean halfLine)
      throws IOException {
    long length = whole == null ? -1 : whole.size();
    long written = whole == null ? -1 : whole.modified();
    long hash = checkOf(file, to);
    return new FilePosition(
        origin, path, identity, to, linesRead, hash, length, written, halfLine, reader, seen);
  }

  boolean isAt(FilePosition other) {
    return origin.equals(other.origin) && offset == other.offset && check == other.check;
  }

  boolean hasSeenAll(LogFile file) {
    return file.identity().equals(identity) && file.size() == size && file.modified() == modified;
  }

  /**
   * Finds the file that holds what was read: this one, or what rotation renamed or copied it to. A
   * worker may go on writing to a renamed file for as long as it lives.
   *
   * @param searched a cache of folder listings, which this adds to
   */
  Optional<LogFile> follow(Map<Path, List<LogFile>> searched, Runnable progress)
      throws IOException {
    Path last = Path.of(path);
    Optional<LogFile> same = LogFile.at(last);
    if (same.isPresent() && same.get().identity().equals(identity) && continuesIn(same.get())) {
      return same;
    }
    String name = String.valueOf(Path.of(origin).getFileName());
    Path folder = requireNonNull(last.getParent());
    if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
      return Optional.empty();
    }
    Optional<LogFile> copy = Optional.empty();
    for (LogFile file : filesIn(folder, searched, progress)) {
      boolean related = String.valueOf(file.path().getFileName()).startsWith(name);
      progress.run();
      // Inodes are reused, so with nothing read yet to compare, the name must match as well.
      if (file.identity().equals(identity) && (related || offset > 0)) {
        if (continuesIn(file)) {
          return Optional.of(file);
        }
      } else if (related && offset > 0 && Files.isReadable(file.path()) && continuesIn(file)) {
        copy = Optional.of(file);
      }
    }
    return copy;
  }

  private static List<LogFile> filesIn(
      Path folder, Map<Path, List<LogFile>> searched, Runnable progress) throws IOException {
    List<LogFile> files = searched.get(folder);
    if (files == null) {
      files = new ArrayList<>();
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
        for (Path entry : entries) {
          progress.run();
          if (Files.isRegularFile(entry)) {
            LogFile.at(entry).ifPresent(files::add);
          }
        }
      }
      searched.put(folder, files);
    }
    return files;
  }

  private boolean continuesIn(LogFile file) throws IOException {
    if (hasSeenAll(file)) {
      return true;
    }
    // On NFS only an open file's size is current, and another replica may have read further.
    try (FileChannel channel = FileChannel.open(file.path())) {
      return channel.size() >= offset && checkOf(channel, offset) == check;
    }
  }

  private static long checkOf(FileChannel file, long end) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(end, CHECKED_BYTES));
    file.read(bytes, end - bytes.capacity());
    return end == 0 ? 0 : BlockEntry.HASHER.hashBytesToLong(bytes.array());
  }
}
