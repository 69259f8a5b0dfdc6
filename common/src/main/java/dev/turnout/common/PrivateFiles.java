package dev.turnout.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Makes files and folders that only their owner and group may use. The umask can narrow that. */
public final class PrivateFiles {
  private static final boolean HAS_MODES =
      FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
  private static final String FOLDER = "rwxrwx---";
  private static final String FILE = "rw-rw----";

  private PrivateFiles() {}

  /** Makes the folder and its missing parents. Those that exist keep their modes. */
  public static void createFolders(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, mode(FOLDER));
    }
  }

  /**
   * Makes an empty file and its folders, unless the file exists. Synchronized, because closing the
   * new file would drop a lock that another thread's SQLite connection had just taken on it.
   */
  public static synchronized Path create(Path file) throws IOException {
    if (!Files.exists(file)) {
      createFolders(file.toAbsolutePath().resolveSibling(""));
      try {
        Files.createFile(file, mode(FILE));
      } catch (FileAlreadyExistsException anotherProcessWasFirst) {
        return file;
      }
    }
    return file;
  }

  public static void write(Path file, String text) throws IOException {
    restrict(create(file));
    Files.write(file, text.getBytes(UTF_8));
  }

  /** Takes other users' rights to a file away. Where this user may not, it logs a warning. */
  public static void restrict(Path file) {
    try {
      if (HAS_MODES && Files.isRegularFile(file)) {
        Set<PosixFilePermission> rights = Files.getPosixFilePermissions(file);
        if (rights.retainAll(PosixFilePermissions.fromString(FOLDER))) {
          Files.setPosixFilePermissions(file, rights);
        }
      }
    } catch (NoSuchFileException removedJustNow) {
      return;
    } catch (IOException e) {
      LoggerFactory.getLogger(PrivateFiles.class)
          .warn("{} is open to all users; as its owner, run chmod o= on it.", file);
    }
  }

  private static FileAttribute<?>[] mode(String rights) {
    return HAS_MODES
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(rights))
        }
        : new FileAttribute<?>[0];
  }
}
