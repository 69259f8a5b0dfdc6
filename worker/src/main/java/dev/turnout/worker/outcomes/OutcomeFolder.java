package dev.turnout.worker.outcomes;

import dev.turnout.common.PrivateFiles;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.ConfigException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends lines to FOLDER/QUEUE/DATE.jsonl, as the hooks do, and deletes the old days' files. */
final class OutcomeFolder implements OutcomeSink {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomeFolder.class);
  private static final String DAILY_FILE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].jsonl";

  /** The file is opened anew this often, in case it was rotated or deleted. */
  private static final Duration REOPEN_EVERY = Duration.ofSeconds(1);

  private final Path folder;
  private final Duration keep;
  private final Stopwatch sinceOpened = new Stopwatch();

  /** Not a FileChannel, which would close for all jobs when one timed-out job is interrupted. */
  private @Nullable FileOutputStream file;

  private LocalDate day = LocalDate.MIN;
  private boolean failing;

  OutcomeFolder(Path root, String queue, Duration keep) {
    this.keep = keep;
    folder = root.resolve(queue.substring(queue.lastIndexOf('/') + 1).replaceAll("[^\\w.-]", "_"));
    try {
      open().close();
    } catch (IOException e) {
      throw new ConfigException(
          "Outcomes cannot be written to "
              + folder
              + "; set TURNOUT_OUTCOMES to another folder, or to the router's URL.",
          e);
    }
  }

  @Override
  public synchronized void write(byte[] line) {
    try {
      if (sinceOpened.lap(REOPEN_EVERY) || file == null) {
        close();
        file = open();
      }
      // One write in append mode, so that workers can share the file.
      file.write(line);
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("Outcomes are not being recorded in {}: {}", folder, e.toString());
      }
      failing = true;
    }
  }

  private FileOutputStream open() throws IOException {
    PrivateFiles.createFolders(folder);
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    if (!today.equals(day)) {
      day = today;
      deleteBefore(today.minusDays(keep.toDays()));
    }
    return new FileOutputStream(
        PrivateFiles.create(folder.resolve(today + ".jsonl")).toFile(), true);
  }

  private void deleteBefore(LocalDate firstKept) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, DAILY_FILE)) {
      for (Path old : files) {
        if (old.getFileName().toString().compareTo(firstKept.toString()) < 0) {
          Files.deleteIfExists(old);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      LOG.warn("Old outcome files in {} cannot be deleted: {}", folder, e.toString());
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try (FileOutputStream ignored = file) {
      file = null;
    }
  }
}
