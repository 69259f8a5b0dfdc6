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
import io.micrometer.core.instrument.Tag;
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
import io.opentelemetry.context.Scope;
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

/**
 * Reports each attempt as an outcome line, metrics and a span. Nothing that goes wrong in a
 * registry, a tracer or a listener reaches the job. Thread-safe.
 */
final class WorkerTelemetry implements AutoCloseable {
  private static final String SCOPE = "dev.turnout.worker";
  private static final TextMapGetter<Map<String, String>> HEADERS =
      new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // Older versions of OpenTelemetry require it.
        public Iterable<String> keys(Map<String, String> headers) {
          return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String name) {
          return headers == null ? null : headers.get(name);
        }
      };

  private final String queue;
  private final boolean shadow;
  private final Iterable<Tag> tags;
  private final OutcomeLog log;
  private final MeterRegistry meters;
  private final Tracer tracer;
  private final Consumer<Outcome> listener;
  private final Map<String, Series> series = new ConcurrentHashMap<>();
  private final List<Meter> gauges = new CopyOnWriteArrayList<>();
  final Isolation isolation = new Isolation();

  WorkerTelemetry(
      WorkerConfig config, MeterRegistry meters, OpenTelemetry traces, Consumer<Outcome> listener) {
    this.meters = meters;
    this.listener = listener;
    queue = config.spec().queue().name();
    shadow = config.isShadow();
    tags = Tags.of("queue", queue, "mode", shadow ? "shadow" : "live");
    log = new OutcomeLog(config.outcomes(), queue, config.version());
    tracer =
        isolation.get(
            "Tracing", () -> traces.getTracer(SCOPE), OpenTelemetry.noop().getTracer(SCOPE));
  }

  void gauge(String name, Supplier<Number> value) {
    isolation.run(
        "A metric",
        () ->
            gauges.add(Gauge.builder("turnout.worker." + name, value).tags(tags).register(meters)));
  }

  /**
   * @param handler the metrics' label; a queue can hold any number of job types
   */
  Recording begin(ClaimedJob claimed, String handler, @Nullable String traceparent) {
    return new Recording(
        claimed,
        handler,
        isolation.get(
            "Tracing", () -> startSpan(claimed, handler, traceparent), Span.getInvalid()));
  }

  private Span startSpan(ClaimedJob claimed, String handler, @Nullable String traceparent) {
    Map<String, String> headers = new HashMap<>(claimed.claim.message().content().headers());
    if (traceparent != null) {
      headers.put("traceparent", traceparent);
    }
    Context parent =
        W3CTraceContextPropagator.getInstance().extract(Context.root(), headers, HEADERS);
    return tracer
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
  }

  @Override
  public void close() throws IOException {
    isolation.run("A metric", () -> gauges.forEach(meters::remove));
    log.close();
  }

  /** One handler's meters. All start at zero, so that a rate shows the first failure too. */
  private final class Series {
    private final Map<Outcome.Result, Counter> jobs = new EnumMap<>(Outcome.Result.class);
    private final Counter duplicates;
    private final Counter retries;
    private final Timer duration;

    Series(String handler) {
      // Typed as Iterable, since older versions of Micrometer lack the overloads for Tags.
      Iterable<Tag> typed = Tags.concat(tags, "type", handler);
      for (Outcome.Result result : Outcome.Result.values()) {
        jobs.put(result, jobCounter(typed, result.label()));
      }
      duplicates = jobCounter(typed, "duplicate");
      retries = meters.counter("turnout.worker.retries", typed);
      duration = meters.timer("turnout.worker.duration", typed);
    }

    private Counter jobCounter(Iterable<Tag> typed, String outcome) {
      return Counter.builder("turnout.worker.jobs")
          .tags(typed)
          .tag("outcome", outcome)
          .register(meters);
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

    /** Makes the attempt's span the current one. Running the result undoes that. */
    Runnable enter() {
      Scope scope = isolation.get("Tracing", span::makeCurrent, Scope.noop());
      return () -> isolation.run("Tracing", scope::close);
    }

    /** Ends an attempt that does not count, and so has no outcome. */
    void discard() {
      isolation.run("Tracing", span::end);
    }

    /** Leaves the time so far out of the attempt's duration, as a live one has no rewind. */
    void restartClock() {
      beganNanos = System.nanoTime();
    }

    /** The error type is null for a success. */
    void end(
        Outcome.Result result, boolean duplicate, @Nullable String errorType, ObjectNode reported) {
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
      isolation.run("Tracing", () -> endSpan(errorType));
      isolation.run("A metric", () -> series.computeIfAbsent(handler, Series::new).add(outcome));
      isolation.run("An outcome's listener", () -> listener.accept(outcome));
    }

    private void endSpan(@Nullable String errorType) {
      if (errorType != null) {
        span.setStatus(StatusCode.ERROR).setAttribute("error.type", errorType);
      }
      span.end();
    }

    private String traceId() {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      return span.getSpanContext().isValid()
          ? span.getSpanContext().getTraceId()
          : TraceId.fromLongs(random.nextLong(), random.nextLong());
    }
  }
}
