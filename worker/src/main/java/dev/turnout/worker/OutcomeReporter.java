package dev.turnout.worker;

import dev.turnout.common.Json;
import dev.turnout.messages.Format;
import dev.turnout.messages.Job;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Locator;
import dev.turnout.messages.Message;
import dev.turnout.worker.outcomes.OutcomeDestination;
import dev.turnout.worker.settings.WorkerConfig;
import dev.turnout.worker.settings.WorkerSettings;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes the outcomes of a consumer that reads its queues itself, such as a framework's listener.
 * It takes a worker's settings for outcomes and for reading messages. Thread-safe.
 */
public final class OutcomeReporter implements AutoCloseable {
  /**
   * One attempt at a message.
   *
   * @param errorType null for a success
   */
  public record Attempt(
      String queue,
      Message message,
      int number,
      Outcome.Result result,
      @Nullable String errorType,
      Duration duration) {}

  private final JobReader reader;
  private final OutcomeDestination destination;
  private final @Nullable String version;
  private final Map<String, OutcomeLog> logs = new ConcurrentHashMap<>();
  private final Isolation isolation = new Isolation();

  /** The arguments are those of {@link Worker#set} and {@link Worker#environment}. */
  public OutcomeReporter(Map<String, String> settings, Map<String, String> environment) {
    WorkerSettings given = WorkerSettings.of(settings, environment);
    Format format = given.choice("format", Format.class).orElse(Format.JSON);
    reader =
        new JobReader(
            new JobLayout(
                format,
                List.of(),
                Map.of(),
                given.value("id", Locator::parse).orElse(null),
                given.value("type", Locator::parse).orElse(null),
                WorkerConfig.schemas(given, format)));
    destination = OutcomeDestination.read(given);
    version = given.text("version").orElse(null);
  }

  /** Never throws, even if describing the attempt does. */
  public void report(Supplier<Attempt> attempt) {
    isolation.run("Reporting an outcome", () -> write(attempt.get()));
  }

  private void write(Attempt attempt) {
    Job job = reader.read(attempt.message());
    SpanContext span = Span.current().getSpanContext();
    Outcome outcome =
        new Outcome(
            job.id(),
            job.type(),
            job.key(),
            attempt.number(),
            attempt.result(),
            false,
            attempt.errorType(),
            span.isValid() ? span.getTraceId() : UUID.randomUUID().toString().replace("-", ""),
            attempt.duration(),
            Instant.now().truncatedTo(ChronoUnit.MILLIS));
    // By `live_queue`, the guard notices a real consumer on the shadow's queue.
    logs.computeIfAbsent(attempt.queue(), queue -> new OutcomeLog(destination, queue, version))
        .append(outcome, Json.MAPPER.createObjectNode().put("live_queue", attempt.queue()));
  }

  @Override
  public void close() throws IOException {
    for (OutcomeLog log : logs.values()) {
      log.close();
    }
  }
}
