package dev.turnout.app;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Emits an OpenTelemetry span for each live send, as a child of the message's {@code traceparent}.
 * The message is only read. Spans wait in the SDK's bounded queue, which drops them when it is
 * full.
 */
final class SendTracing {
  private static final TextMapGetter<Message> HEADERS =
      new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // Deprecated, yet still to be implemented.
        public Iterable<String> keys(Message message) {
          return message.headers().keySet();
        }

        @Override
        public @Nullable String get(@Nullable Message message, String name) {
          return message == null ? null : message.content().header(name);
        }
      };

  private static @Nullable OpenTelemetrySdk shared;

  private final RouteConfig route;
  private final Tracer tracer;

  private SendTracing(RouteConfig route) {
    this.route = route;
    tracer = sdk().getTracer("turnout");
  }

  static Broker around(Broker broker, RouteConfig route) {
    return watched(Broker.class, broker, new SendTracing(route)::ofBroker);
  }

  private static synchronized OpenTelemetrySdk sdk() {
    if (shared == null) {
      SLF4JBridgeHandler.removeHandlersForRootLogger();
      SLF4JBridgeHandler.install();
      try {
        shared =
            AutoConfiguredOpenTelemetrySdk.builder()
                .addPropertiesSupplier(
                    () ->
                        Map.of(
                            "otel.service.name", "turnout",
                            "otel.exporter.otlp.protocol", "http/protobuf",
                            "otel.metrics.exporter", "none",
                            "otel.logs.exporter", "none"))
                .disableShutdownHook()
                .build()
                .getOpenTelemetrySdk();
      } catch (ConfigurationException e) {
        LoggerFactory.getLogger(SendTracing.class)
            .error("No spans are sent; correct the OTEL_ variables: {}", e.getMessage());
        shared = OpenTelemetrySdk.builder().build();
      }
    }
    return shared;
  }

  private @Nullable Object ofBroker(String method, @Nullable Object result) {
    if (method.equals("close")) {
      sdk().getSdkTracerProvider().forceFlush().join(1, TimeUnit.SECONDS);
    }
    return result instanceof Source source ? watched(Source.class, source, this::ofSource) : result;
  }

  private @Nullable Object ofSource(String method, @Nullable Object result) {
    return result instanceof Batch batch ? new TracedBatch(batch) : result;
  }

  /** A proxy, because a wrapper class would silently hide a broker's own default methods. */
  private static <T> T watched(
      Class<T> type, T target, BiFunction<String, @Nullable Object, @Nullable Object> after) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return after.apply(method.getName(), method.invoke(target, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private Span start(Send send) {
    Span span =
        tracer
            .spanBuilder("send " + send.destination().name())
            .setParent(
                W3CTraceContextPropagator.getInstance()
                    .extract(Context.root(), send.message(), HEADERS))
            .setSpanKind(SpanKind.PRODUCER)
            .startSpan();
    Side side =
        send.destination().equals(route.topology().candidate()) ? Side.CANDIDATE : Side.LEGACY;
    return span.setAttribute("messaging.operation.type", "send")
        .setAttribute("messaging.destination.name", send.destination().name())
        .setAttribute("turnout.route", route.name())
        .setAttribute("turnout.side", side.label());
  }

  private final class TracedBatch implements Batch {
    private final Batch batch;

    TracedBatch(Batch batch) {
      this.batch = batch;
    }

    @Override
    public List<Message> messages() {
      return batch.messages();
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Send> sends) {
      List<Span> spans = sends.stream().map(SendTracing.this::start).toList();
      CompletableFuture<List<SendResult>> sent = batch.send(sends);
      var unused =
          sent.whenComplete(
              (results, failure) -> {
                for (int i = 0; i < spans.size(); i++) {
                  if (failure != null || !(results.get(i) instanceof SendResult.Confirmed)) {
                    spans.get(i).setStatus(StatusCode.ERROR, "not confirmed");
                  }
                  spans.get(i).end();
                }
              });
      return sent;
    }

    @Override
    public CompletableFuture<Boolean> settle() {
      return batch.settle();
    }

    @Override
    public boolean stagesSends() {
      return batch.stagesSends();
    }
  }
}
