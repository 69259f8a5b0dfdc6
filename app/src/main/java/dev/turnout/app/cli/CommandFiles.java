package dev.turnout.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.app.CommandFailure;
import dev.turnout.common.PrivateFiles;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.MessageLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads and writes the files that a command's options name, with errors that are fit to show. */
public final class CommandFiles {
  private CommandFiles() {}

  /** {@code -} is standard input. Reads one byte over the limit, so that too large a body shows. */
  public static byte[] readBody(Path file) {
    try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
      return in.readNBytes(MessageLimits.BODY_BYTES + 1);
    } catch (IOException e) {
      throw new ConfigException(
          "Cannot read " + file + "; give a file that holds the message's body.", e);
    }
  }

  /** For a file that may hold users' data, which only the owner and group may then read. */
  public static void write(Path file, String text) {
    writing(file, () -> PrivateFiles.write(file, text));
  }

  /** Leaves the mode to the umask, since a router often reads this file as another user. */
  public static void writeConfiguration(Path file, String text) {
    writing(
        file,
        () -> {
          Path folder = file.toAbsolutePath().getParent();
          if (folder != null && !Files.isDirectory(folder)) {
            Files.createDirectories(folder);
          }
          Files.write(file, text.getBytes(UTF_8));
        });
  }

  private interface Writing {
    void run() throws IOException;
  }

  private static void writing(Path file, Writing writing) {
    try {
      writing.run();
    } catch (AccessDeniedException e) {
      throw new CommandFailure(file + " cannot be written: permission denied.", e);
    } catch (IOException e) {
      throw new CommandFailure(file + " cannot be written (" + e.getMessage() + ").", e);
    }
  }
}
