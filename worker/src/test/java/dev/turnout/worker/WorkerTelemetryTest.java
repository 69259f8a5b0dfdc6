package dev.turnout.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Waits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.TracerProvider;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WorkerTelemetryTest {
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final String PARENT = "00-" + TRACE + "-b7ad6b7169203331-01";

  @RegisterExtension static final OpenTelemetryExtension TRACES = OpenTelemetryExtension.create();

  @Test
  void errorsInMetricsTracingAndListenersNeitherFailNorRepeatAJob() throws IOException {
    MeterRegistry meters = new SimpleMeterRegistry();
    meters
        .config()
        .onMeterAdded(
            meter -> {
              throw new NoSuchMethodError("another Micrometer");
            });
    Tracer tracer =
        name -> {
          throw new AbstractMethodError("another OpenTelemetry");
        };
    OpenTelemetry traces =
        new OpenTelemetry() {
          @Override
          public Tracer getTracer(String scope) {
            return tracer;
          }

          @Override
          public TracerProvider getTracerProvider() {
            return TracerProvider.noop();
          }

          @Override
          public ContextPropagators getPropagators() {
            return ContextPropagators.noop();
          }
        };
    AtomicInteger runs = new AtomicInteger();
    InMemoryWorker harness = new InMemoryWorker();
    harness.add("{\"id\":\"a\",\"type\":\"paid\"}", Map.of());

    harness.run(
        harness
            .worker()
            .metrics(meters)
            .tracing(traces)
            .onOutcome(
                outcome -> {
                  throw new AssertionError("a listener's bug");
                })
            .handle("paid", JsonNode.class, (payload, job) -> runs.incrementAndGet()));

    assertThat(runs).hasValue(1);
    assertThat(harness.lines())
        .map(line -> line.path("outcome").asText())
        .containsExactly("success");
  }

  @Test
  void eachAttemptHasALineMetricsAndASpanInTheProducersTrace() throws IOException {
    MeterRegistry meters = new SimpleMeterRegistry();
    Dependency mail = new Dependency("mail", Waits.LIMIT);
    List<String> seenDownstream = new CopyOnWriteArrayList<>();
    InMemoryWorker harness = new InMemoryWorker().set("attempts", 2).set("key", "k");
    harness.add("{\"id\":\"a\",\"type\":\"paid\",\"k\":7}", Map.of("traceparent", PARENT));
    harness.run(
        harness
            .worker()
            .metrics(meters)
            .tracing(TRACES.getOpenTelemetry())
            .handle(
                "paid",
                JsonNode.class,
                (payload, job) -> {
                  mail.run(() -> seenDownstream.add(Span.current().getSpanContext().getSpanId()));
                  assertThat(meters.get("turnout.worker.in.flight").gauge().value())
                      .isLessThanOrEqualTo(1);
                  if (job.attempt() == 1) {
                    throw new IOException("ann@example.com is away");
                  }
                }));

    assertThat(harness.lines())
        .map(
            line ->
                Stream.of(
                        "message_id",
                        "job_type",
                        "key",
                        "attempt",
                        "outcome",
                        "error_type",
                        "trace_id")
                    .map(field -> line.get(field).asText())
                    .collect(Collectors.joining(" ")))
        .containsExactly(
            "a paid 7 1 retry java.io.IOException " + TRACE, "a paid 7 2 success null " + TRACE);
    assertThat(TRACES.getSpans())
        .extracting(
            span -> span.getParentSpanId(),
            span -> span.getSpanId(),
            span -> span.getStatus().getStatusCode())
        .containsExactly(
            tuple("b7ad6b7169203331", seenDownstream.get(0), StatusCode.ERROR),
            tuple("b7ad6b7169203331", seenDownstream.get(1), StatusCode.UNSET));
    assertThat(
            meters
                .get("turnout.worker.jobs")
                .tags("type", "paid", "outcome", "success")
                .counter()
                .count())
        .isOne();
    assertThat(meters.get("turnout.worker.retries").counter().count()).isOne();
    assertThat(meters.get("turnout.worker.duration").timer().count()).isEqualTo(2);
  }

  @Test
  void keepsTheTraceIdOfABodyWithoutAnSdk() {
    InMemoryWorker harness = new InMemoryWorker().add("{'traceparent':'" + PARENT + "'}");
    harness.run(
        harness
            .worker()
            .tracing(io.opentelemetry.api.OpenTelemetry.noop())
            .handle("*", JsonNode.class, (payload, job) -> {}));
    assertThat(harness.outcomes).extracting(Outcome::traceId).containsExactly(TRACE);
  }
}
