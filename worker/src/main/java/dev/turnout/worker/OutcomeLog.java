package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.common.Json;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.ConfigException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends outcome lines to FOLDER/QUEUE/DATE.jsonl, as the PHP hooks do. Thread-safe. */
final class OutcomeLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomeLog.class);

  /** The file is opened anew this often, in case it was rotated or deleted. */
  private static final Duration REOPEN_EVERY = Duration.ofSeconds(1);

  private final Path folder;
  private final @Nullable String version;
  private final Stopwatch sinceOpened = new Stopwatch();

  /** Not a FileChannel, which would close for all jobs when one timed-out job is interrupted. */
  private @Nullable FileOutputStream file;

  private boolean failing;

  OutcomeLog(Path root, String queue, @Nullable String version) {
    this.version = version;
    folder = root.resolve(queue.substring(queue.lastIndexOf('/') + 1).replaceAll("[^\\w.-]", "_"));
    try {
      open().close();
    } catch (IOException e) {
      throw new ConfigException(
          "Outcomes cannot be written to " + folder + "; set TURNOUT_OUTCOMES to another folder.",
          e);
    }
  }

  /** Never throws: a full disk must not fail a job, and the report shows outcomes as missing. */
  void append(Outcome outcome, ObjectNode reported) {
    ObjectNode line =
        Json.MAPPER
            .createObjectNode()
            .put("time", outcome.time().toString())
            .put("message_id", outcome.messageId())
            .put("job_type", outcome.jobType())
            .put("key", outcome.key())
            .put("attempt", outcome.attempt())
            .put(
                "attempt_nonce", HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()))
            .put("trace_id", outcome.traceId())
            .put("duration_ms", BigDecimal.valueOf(outcome.duration().toNanos() / 1000, 3))
            .put("outcome", outcome.result().label())
            .put("error_type", outcome.errorType());
    if (version != null) {
      line.put("version", version);
    }
    if (outcome.duplicate()) {
      line.put("duplicate", true);
    }
    line.setAll(reported);
    write((line + "\n").getBytes(UTF_8));
  }

  private synchronized void write(byte[] line) {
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
    Files.createDirectories(folder);
    return new FileOutputStream(
        folder.resolve(LocalDate.now(ZoneOffset.UTC) + ".jsonl").toFile(), true);
  }

  @Override
  public synchronized void close() throws IOException {
    try (FileOutputStream ignored = file) {
      file = null;
    }
  }
}
