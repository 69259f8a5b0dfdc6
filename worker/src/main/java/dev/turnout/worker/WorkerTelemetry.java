package dev.turnout.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.settings.WorkerConfig;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports each attempt as an outcome line, metrics and a span. Thread-safe. */
final class WorkerTelemetry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerTelemetry.class);
  private static final TextMapGetter<Map<String, String>> HEADERS =
      (headers, name) -> headers == null ? null : headers.get(name);

  private final String queue;
  private final boolean shadow;
  private final Tags tags;
  private final OutcomeLog log;
  private final MeterRegistry meters;
  private final Tracer tracer;
  private final Consumer<Outcome> listener;
  private final Map<String, Series> series = new ConcurrentHashMap<>();
  private final List<Meter> gauges = new CopyOnWriteArrayList<>();

  WorkerTelemetry(
      WorkerConfig config, MeterRegistry meters, OpenTelemetry traces, Consumer<Outcome> listener) {
    this.meters = meters;
    this.listener = listener;
    queue = config.spec().queue().name();
    shadow = config.isShadow();
    tags = Tags.of("queue", queue, "mode", shadow ? "shadow" : "live");
    log = new OutcomeLog(config.outcomes(), queue, config.version());
    tracer = traces.getTracer("dev.turnout.worker");
  }

  void gauge(String name, Supplier<Number> value) {
    gauges.add(Gauge.builder("turnout.worker." + name, value).tags(tags).register(meters));
  }

  /**
   * @param handler the metrics' label; a queue can hold any number of job types
   */
  Recording begin(ClaimedJob claimed, String handler, @Nullable String traceparent) {
    Map<String, String> headers = new HashMap<>(claimed.claim.message().content().headers());
    if (traceparent != null) {
      headers.put("traceparent", traceparent);
    }
    Context parent =
        W3CTraceContextPropagator.getInstance().extract(Context.root(), headers, HEADERS);
    Span span =
        tracer
            .spanBuilder("process " + queue)
            .setParent(parent)
            .setSpanKind(SpanKind.CONSUMER)
            .setAttribute("messaging.operation.type", "process")
            .setAttribute("messaging.destination.name", queue)
            .setAttribute("messaging.message.id", requireNonNullElse(claimed.messageId(), ""))
            .setAttribute("turnout.job_type", handler)
            .setAttribute("turnout.attempt", claimed.attempt())
            .setAttribute("turnout.shadow", shadow)
            .startSpan();
    return new Recording(claimed, handler, span);
  }

  @Override
  public void close() throws IOException {
    gauges.forEach(meters::remove);
    log.close();
  }

  /** One handler's meters. All start at zero, so that a rate shows the first failure too. */
  private final class Series {
    private final Map<Outcome.Result, Counter> jobs = new EnumMap<>(Outcome.Result.class);
    private final Counter duplicates;
    private final Counter retries;
    private final Timer duration;

    Series(String handler) {
      Tags typed = tags.and("type", handler);
      for (Outcome.Result result : Outcome.Result.values()) {
        jobs.put(
            result, meters.counter("turnout.worker.jobs", typed.and("outcome", result.label())));
      }
      duplicates = meters.counter("turnout.worker.jobs", typed.and("outcome", "duplicate"));
      retries = meters.counter("turnout.worker.retries", typed);
      duration = meters.timer("turnout.worker.duration", typed);
    }

    void add(Outcome outcome) {
      (outcome.duplicate() ? duplicates : requireNonNull(jobs.get(outcome.result()))).increment();
      retries.increment(outcome.result() == Outcome.Result.RETRY ? 1 : 0);
      duration.record(outcome.duration());
    }
  }

  /** Times one running attempt, and reports it when it ends. */
  final class Recording {
    private final ClaimedJob claimed;
    private final String handler;
    private final Span span;
    private volatile long beganNanos = System.nanoTime();

    private Recording(ClaimedJob claimed, String handler, Span span) {
      this.claimed = claimed;
      this.handler = handler;
      this.span = span;
    }

    Span span() {
      return span;
    }

    /** Leaves the time so far out of the attempt's duration, as a live one has no rewind. */
    void restartClock() {
      beganNanos = System.nanoTime();
    }

    /** The error type is null for a success. */
    void end(
        Outcome.Result result, boolean duplicate, @Nullable String errorType, ObjectNode reported) {
      if (errorType != null) {
        span.setStatus(StatusCode.ERROR).setAttribute("error.type", errorType);
      }

      Outcome outcome =
          new Outcome(
              claimed.messageId(),
              claimed.job.type(),
              claimed.job.key(),
              claimed.attempt(),
              result,
              duplicate,
              errorType,
              traceId(),
              Duration.ofNanos(System.nanoTime() - beganNanos),
              Instant.now().truncatedTo(ChronoUnit.MILLIS));
      log.append(outcome, reported);
      try {
        span.end();
        series.computeIfAbsent(handler, Series::new).add(outcome);
        listener.accept(outcome);
      } catch (RuntimeException e) {
        LOG.warn("An outcome's listener failed.", e);
      }
    }

    private String traceId() {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      return span.getSpanContext().isValid()
          ? span.getSpanContext().getTraceId()
          : TraceId.fromLongs(random.nextLong(), random.nextLong());
    }
  }
}
