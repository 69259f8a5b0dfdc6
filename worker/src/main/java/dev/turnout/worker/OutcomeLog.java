package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.common.Json;
import dev.turnout.worker.outcomes.OutcomeDestination;
import dev.turnout.worker.outcomes.OutcomeSink;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Turns one queue's outcomes into lines, as the hooks write them. Thread-safe. */
final class OutcomeLog implements AutoCloseable {
  private final OutcomeSink sink;
  private final @Nullable String version;

  OutcomeLog(OutcomeDestination destination, String queue, @Nullable String version) {
    this.version = version;
    sink = destination.open(queue);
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
    sink.write((line + "\n").getBytes(UTF_8));
  }

  @Override
  public void close() throws IOException {
    sink.close();
  }
}
