package dev.turnout.shadowwriter.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;

/** A snapshot of an outcome file's attributes. {@code identity} survives a rename. */
record LogFile(Path path, String identity, long size, long modified) {
  static LogFile of(Path path, BasicFileAttributes file) {
    String identity = Objects.requireNonNullElse(file.fileKey(), path).toString();
    return new LogFile(path, identity, file.size(), file.lastModifiedTime().toMillis());
  }

  /** Empty when it has gone, or is not a file. */
  static Optional<LogFile> at(Path path) throws IOException {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return file.isRegularFile() ? Optional.of(of(path, file)) : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
