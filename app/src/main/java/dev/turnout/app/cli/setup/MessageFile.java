package dev.turnout.app.cli.setup;

import dev.turnout.connections.ConfigException;
import dev.turnout.messages.MessageLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A message's body, given on the command line. */
final class MessageFile {

  private MessageFile() {}

  /** {@code -} is standard input. Reads one byte over the limit, so that too large a body shows. */
  static byte[] read(Path file) {
    try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
      return in.readNBytes(MessageLimits.BODY_BYTES + 1);
    } catch (IOException e) {
      throw new ConfigException(
          "Cannot read " + file + "; give a file that holds the message's body.", e);
    }
  }
}
