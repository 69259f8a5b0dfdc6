package dev.turnout.comparator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.Ledger;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A route "orders" with a real store, into which a test writes what happened. */
final class ReportHarness implements AutoCloseable {
  final Instant now = Instant.now();
  final Config config;
  final RouteConfig route;
  final Store store;
  private final Ledger ledger;
  private final Map<Instant, Map<Side, StringBuilder>> lines = new TreeMap<>();
  private volatile Instant arrival;
  private int numbers;

  /** {@code more} continues the route, and may go on at the top level. */
  ReportHarness(Path folder, String more) {
    config = Orders.config(folder, "  " + more);
    route = config.routes().get("orders");
    InstantSource clock = () -> arrival == null ? Instant.now() : arrival;
    store = new Store(config.store(), Duration.ofSeconds(60), clock.withZone(ZoneOffset.UTC));
    ledger = new Ledger(store, 1L << 30);
  }

  Instant ago(double minutes) {
    return now.minusMillis((long) (minutes * 60_000));
  }

  void route(double minutesAgo, RoutedMessage routed) {
    ledger.record("orders", ago(minutesAgo), List.of(routed));
  }

  void route(double minutesAgo, Side side, String id, String key) {
    route(
        minutesAgo,
        new RoutedMessage(
            new Job("order.paid", id, 1, key, null), side, Reason.BUCKET, null, null));
  }

  /** {@code fields} are more members, with single quotes. */
  void report(double minutesAgo, Side side, String id, String outcome, String... fields) {
    String rest = Stream.of(fields).map(field -> "," + field).collect(Collectors.joining());
    String named = id == null ? "null" : "'" + id + "'";
    line(
        ago(minutesAgo),
        side,
        ("{'message_id':"
                + named
                + ",'outcome':'"
                + outcome
                + "','time':"
                + ago(minutesAgo).toEpochMilli()
                + rest
                + "}")
            .replace('\'', '"'));
  }

  void line(Side side, String line) {
    line(now, side, line);
  }

  private void line(Instant at, Side side, String line) {
    lines
        .computeIfAbsent(at, added -> new EnumMap<>(Side.class))
        .computeIfAbsent(side, added -> new StringBuilder())
        .append(line)
        .append('\n');
  }

  /** Routes that many messages with keys of their own, which end so, or never if null. */
  void traffic(double minutesAgo, Side side, int messages, String outcome) {
    for (int i = 0; i < messages; i++) {
      String id = "m-" + numbers++;
      route(minutesAgo, side, id, "k" + id);
      if (outcome != null) {
        report(minutesAgo, side, id, outcome);
      }
    }
  }

  /** Outcomes of messages that the router never saw. */
  void strays(double minutesAgo, Side side, int messages, String outcome) {
    for (int i = 0; i < messages; i++) {
      report(minutesAgo, side, "s-" + numbers++, outcome);
    }
  }

  void read(SideReading reading) {
    store.readings().add("orders", List.of(reading));
  }

  void save() {
    ledger.flush();
    lines.forEach(
        (at, sides) -> {
          arrival = at;
          sides.forEach(
              (side, text) ->
                  new OutcomeIntake(store)
                      .ingest(
                          route, side, new ByteArrayInputStream(text.toString().getBytes(UTF_8))));
        });
    arrival = null;
    lines.clear();
  }

  Report whole(boolean showValues) {
    save();
    return new ReportGenerator(config, store)
        .report(List.of("orders"), Period.since(ago(24 * 60)), showValues);
  }

  RouteReport compare() {
    return whole(false).routes().get("orders");
  }

  Check check(String name) {
    return Orders.check(compare().checks(), name);
  }

  @Override
  public void close() {
    store.close();
  }
}
