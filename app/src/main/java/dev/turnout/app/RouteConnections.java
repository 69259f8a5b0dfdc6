package dev.turnout.app;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.sql.deadletters.FailureTable;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.JobReader;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.deadletters.Letterbox;
import dev.turnout.rollout.deadletters.LetterboxTurn;
import dev.turnout.shadowwriter.QueueSampler;
import dev.turnout.store.Store;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A route's broker and failure tables. Opening them does no I/O. */
public final class RouteConnections implements RouteAccess, AutoCloseable {
  private static final boolean TRACING =
      Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
          .map(System::getenv)
          .anyMatch(url -> url != null && !url.isBlank());

  private final RouteConfig route;
  private final Broker broker;
  private final Map<Side, FailureTable> failureTables = new EnumMap<>(Side.class);

  public RouteConnections(RouteConfig route) {
    this.route = route;
    Broker opened = route.broker().open();
    broker = TRACING ? SendTracing.around(opened, route) : opened;
    route
        .sides()
        .forEach(
            (side, config) -> {
              SideConfig.FailureTable table = config.failureTable();
              if (table != null) {
                failureTables.put(
                    side,
                    new FailureTable(
                        table.database(), table.table(), route.topology(), side, table.queue()));
              }
            });
  }

  @Override
  public Broker broker() {
    return broker;
  }

  @Override
  public Set<Side> deadLetterSides() {
    Set<Side> sides = new TreeSet<>(failureTables.keySet());
    sides.addAll(route.topology().dlqs().keySet());
    return sides;
  }

  @Override
  public DeadLetterReader letterbox(Side side) {
    FailureTable table = failureTables.get(side);
    return table == null
        ? broker.openDeadLetters(requireNonNull(route.topology().dlqs().get(side)))
        : table.openDeadLetters();
  }

  public Collection<? extends DeadLetterCounter> failureTables() {
    return failureTables.values();
  }

  /** Reads the route's queues and dead letters into the store. */
  public QueueSampler sampler(Store store) {
    return sampler(store, (side, letters) -> letters);
  }

  /** The same, with each side's dead letters read through a wrapper. */
  public QueueSampler sampler(
      Store store, BiFunction<Side, DeadLetterCounter, DeadLetterCounter> wrapper) {
    Map<Side, DeadLetterCounter> letters = new EnumMap<>(Side.class);
    letters.putAll(failureTables);
    route
        .topology()
        .dlqs()
        .forEach((side, dlq) -> letters.put(side, broker.deadLetterCounter(dlq)));
    letters.replaceAll(
        (side, counter) ->
            counter.besides(
                () -> LetterboxTurn.workOn(store, route.name(), new Letterbox(side, false))));
    letters.replaceAll(wrapper);
    return new QueueSampler(store, route, broker, letters, new JobReader(route.layout())::read);
  }

  @Override
  public void close() {
    failureTables.values().forEach(FailureTable::close);
    broker.close();
  }
}
