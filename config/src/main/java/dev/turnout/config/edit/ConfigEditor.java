package dev.turnout.config.edit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.common.Stopwatch;
import dev.turnout.config.Percent;
import dev.turnout.config.parsing.YamlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Changes one share or mirror in the file, and nothing else in its text. It writes UTF-8. */
public final class ConfigEditor {
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(10);

  private ConfigEditor() {}

  /**
   * The file need only parse as YAML: other errors and unset variables do not stop a rollback.
   *
   * @param key {@code share} or {@code mirror}
   * @throws ConfigException when the route is unknown, or has no candidate for a share above 0
   * @throws UncheckedIOException when the file cannot be written, with a message fit to show
   */
  public static synchronized void set(Path file, String route, String key, Percent value) {
    ShareEdit edit = new ShareEdit(route, key, value);
    // Wrong input is refused before the file is opened for writing.
    edit.apply(YamlText.of(file));
    Stopwatch waiting = Stopwatch.started();
    try {
      do {
        if (attempt(file, edit)) {
          return;
        }
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      } while (waiting.isUnder(LOCK_TIMEOUT));
    } catch (IOException e) {
      throw new UncheckedIOException(
          file + ": cannot be written; allow this user to write it, or edit it at its source", e);
    }
    throw new UncheckedIOException(
        file + ": is being changed by another program; try again", new IOException("busy"));
  }

  /** Tries the edit once. False when another program has locked or changed the file. */
  private static boolean attempt(Path file, ShareEdit edit) throws IOException {
    Path real = file.toRealPath();
    List<Object> version = version(real);
    try (FileChannel channel =
            FileChannel.open(real, StandardOpenOption.READ, StandardOpenOption.WRITE);
        FileLock lock = channel.tryLock()) {
      if (lock == null || !version(real).equals(version)) {
        return false;
      }
      byte[] bytes = read(channel);
      YamlText yaml = YamlText.of(file, bytes);
      String edited = edit.apply(yaml);
      if (edited.equals(yaml.text())) {
        return true;
      }
      byte[] replacement = edited.getBytes(UTF_8);
      Path tempCopy = tempCopy(real, replacement);
      try {
        if (!version(real).equals(version) || !Arrays.equals(read(channel), bytes)) {
          return false;
        }
        if (tempCopy == null || !renamed(tempCopy, real)) {
          overwrite(channel, replacement);
        }
        return true;
      } finally {
        if (tempCopy != null) {
          Files.deleteIfExists(tempCopy);
        }
      }
    }
  }

  /** A temporary file beside the real one, with its owner and permissions; null if impossible. */
  private static @Nullable Path tempCopy(Path real, byte[] bytes) throws IOException {
    Path folder = requireNonNull(real.getParent());
    if (!Files.isWritable(folder)) {
      return null;
    }
    Path tempCopy = Files.createTempFile(folder, ".turnout", ".tmp");
    boolean ready = false;
    try (FileChannel channel = FileChannel.open(tempCopy, StandardOpenOption.WRITE)) {
      overwrite(channel, bytes);
      ready = copiedAccess(real, tempCopy);
    } finally {
      if (!ready) {
        Files.delete(tempCopy);
      }
    }
    return ready ? tempCopy : null;
  }

  private static boolean copiedAccess(Path from, Path to) {
    PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
    try {
      if (view != null) {
        PosixFileAttributes wanted = Files.readAttributes(from, PosixFileAttributes.class);
        view.setGroup(wanted.group());
        view.setPermissions(wanted.permissions());
        view.setOwner(wanted.owner());
      }
      return view != null;
    } catch (IOException notOurs) {
      return false;
    }
  }

  /** A file that is mounted alone into a container cannot be renamed over. */
  private static boolean renamed(Path tempCopy, Path real) {
    try {
      Files.move(tempCopy, real, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (IOException mountPoint) {
      return false;
    }
  }

  private static void overwrite(FileChannel channel, byte[] bytes) throws IOException {
    Channels.newOutputStream(channel.position(0)).write(bytes);
    channel.truncate(bytes.length).force(true);
  }

  // Reads through the locked channel: closing any other handle on the file releases the lock.
  private static byte[] read(FileChannel channel) throws IOException {
    return Channels.newInputStream(channel.position(0)).readNBytes(YamlText.MAX_BYTES + 1);
  }

  private static List<Object> version(Path file) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    return List.of(
        String.valueOf(attributes.fileKey()), attributes.lastModifiedTime(), attributes.size());
  }
}
