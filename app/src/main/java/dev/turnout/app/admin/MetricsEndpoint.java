package dev.turnout.app.admin;

import dev.turnout.comparator.report.Check;
import dev.turnout.config.Config;
import dev.turnout.rollout.commands.Status;
import dev.turnout.store.Store;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves {@code /metrics}: the process's meters and the store's figures. On one event loop. */
public final class MetricsEndpoint implements Endpoints {
  public static final String TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final Duration STORE_WAIT = Duration.ofSeconds(2);

  private final PrometheusMeterRegistry meters;
  private final Supplier<Config> config;
  private final Store store;
  private final Map<MultiGauge, Function<Status.Route, Stream<Sample>>> gauges =
      new LinkedHashMap<>();
  private Future<Map<String, Status.Route>> reading = Future.succeededFuture(Map.of());

  /** An unknown value makes no series. */
  private record Sample(Tags tags, @Nullable Number value) {}

  public MetricsEndpoint(PrometheusMeterRegistry meters, Supplier<Config> config, Store store) {
    this.meters = meters;
    this.config = config;
    this.store = store;
    perQueue("queue.messages", "Ready messages", Status.Queue::ready);
    perQueue("queue.age.seconds", "The wait of the oldest ready message", Status.Queue::ageSeconds);
    perQueue(
        "queue.readable",
        "1 while the queue has a recent reading",
        queue -> queue.ready() == null ? 0 : 1);
    gauge(
        "parked.messages",
        "Parked messages in the store",
        route -> Stream.of(new Sample(Tags.empty(), route.parked())));
    gauge(
        "limit.used.ratio",
        "A check's observed value over its limit",
        route -> route.checks().stream().map(MetricsEndpoint::used));
  }

  @Override
  public void addTo(ApiRoutes api) {
    api.get("/metrics").handler(this::scrape);
  }

  /** Only one read of the store runs, with a timeout, so a stuck store cannot block metrics. */
  private void scrape(RoutingContext call) {
    if (reading.isComplete()) {
      reading =
          call.vertx()
              .executeBlocking(
                  () -> Status.of(List.copyOf(config.get().routes().values()), store).routes(),
                  false);
    }
    reading
        .timeout(STORE_WAIT.toMillis(), TimeUnit.MILLISECONDS)
        .otherwise(Map.of())
        .onSuccess(
            routes -> {
              gauges.forEach((gauge, samples) -> gauge.register(rows(routes, samples), true));
              HttpReplies.send(call, 200, TYPE, meters.scrape());
            });
  }

  private static List<MultiGauge.Row<?>> rows(
      Map<String, Status.Route> routes, Function<Status.Route, Stream<Sample>> samples) {
    List<MultiGauge.Row<?>> rows = new ArrayList<>();
    routes.forEach(
        (name, route) -> {
          for (Sample sample : samples.apply(route).toList()) {
            if (sample.value() != null) {
              rows.add(MultiGauge.Row.of(sample.tags().and("route", name), sample.value()));
            }
          }
        });
    return rows;
  }

  private static Sample used(Check check) {
    Tags tags =
        Tags.of("check", check.name(), "side", check.side() == null ? "" : check.side().label());
    if (check.observed() == null || check.limit() == null) {
      return new Sample(tags, null);
    }
    return new Sample(tags, check.observed() == 0 ? 0 : check.observed() / check.limit());
  }

  private void perQueue(String name, String help, Function<Status.Queue, @Nullable Number> value) {
    gauge(
        name,
        help,
        route ->
            route.queues().entrySet().stream()
                .map(
                    queue ->
                        new Sample(
                            Tags.of("side", queue.getKey()), value.apply(queue.getValue()))));
  }

  private void gauge(String name, String help, Function<Status.Route, Stream<Sample>> samples) {
    gauges.put(MultiGauge.builder("turnout." + name).description(help).register(meters), samples);
  }
}
