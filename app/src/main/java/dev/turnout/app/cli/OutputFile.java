package dev.turnout.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.app.CommandFailure;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that a command was asked to write. */
public final class OutputFile {
  private OutputFile() {}

  public static void write(Path file, String text) {
    try {
      Path folder = file.toAbsolutePath().getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.write(file, text.getBytes(UTF_8));
    } catch (AccessDeniedException e) {
      throw new CommandFailure(file + " cannot be written: permission denied.", e);
    } catch (IOException e) {
      throw new CommandFailure(file + " cannot be written (" + e.getMessage() + ").", e);
    }
  }
}
