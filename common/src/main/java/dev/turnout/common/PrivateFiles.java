package dev.turnout.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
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

  /**
   * Writes a temporary file and renames it, so that readers never see a part. The file keeps its
   * readers, also when root or a colleague replaces it.
   */
  public static void replace(Path file, String text) throws IOException {
    Path partial = file.resolveSibling("." + file.getFileName() + ".partial");
    Files.deleteIfExists(partial);
    write(partial, text);
    if (HAS_MODES && Files.exists(file)) {
      copyRights(Files.readAttributes(file, PosixFileAttributes.class), partial);
    }
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void copyRights(PosixFileAttributes old, Path file) throws IOException {
    PosixFileAttributeView next =
        Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
    Set<PosixFilePermission> rights = old.permissions();
    rights.retainAll(PosixFilePermissions.fromString(FILE));
    try {
      next.setGroup(old.group());
      next.setPermissions(rights);
      next.setOwner(old.owner());
    } catch (FileSystemException onlyRootMay) {
      LoggerFactory.getLogger(PrivateFiles.class).debug("{} gets a new owner", file, onlyRootMay);
    }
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
