package dev.turnout.comparator.tally;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.evidence.ReportedRows;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.join.Join;
import dev.turnout.comparator.join.Leg;
import dev.turnout.comparator.join.Names;
import dev.turnout.comparator.join.Trail;
import dev.turnout.comparator.report.Fixture;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.rows.KeyRows;
import dev.turnout.rows.Progress;
import dev.turnout.rows.RowComparer;
import dev.turnout.rows.Shown;
import dev.turnout.store.Copies;
import dev.turnout.store.Entry;
import dev.turnout.store.Store;
import dev.turnout.store.StoredMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds all that the store and the users' tables hold about one message. Used once. */
public final class FixtureSearch {
  private record Found(
      String jobType, @Nullable String key, Map<String, Fixture.Attempt> results) {}

  private final Store store;
  private final RouteConfig route;
  private final Span span;
  private final String id;
  private @Nullable Found found;

  public FixtureSearch(Store store, RouteConfig route, Span span, String id) {
    this.store = store;
    this.route = route;
    this.span = span;
    this.id = id;
  }

  /** Throws {@link RowsException} when a table cannot be read. */
  public Optional<Fixture> find(Function<StoredMessage, Message> restore) {
    Scan scan = new Scan(store, route, span, true);
    try (Join join = new Join(scan.selection.bytes());
        Keys keys = new Keys(store, route, scan, span)) {
      scan.into(join, part -> {});
      join.drain(trail -> visit(trail, keys, scan.names), part -> {});
      return Optional.ofNullable(found)
          .map(
              message ->
                  new Fixture(
                      route.name(),
                      id,
                      message.jobType(),
                      message.key(),
                      copy().map(restore).map(FixtureSearch::payload).orElse(null),
                      message.results(),
                      message.key() == null ? Map.of() : rows(keys, message.key())));
    }
  }

  private void visit(Trail trail, Keys keys, Names names) {
    if (!route.rows().isEmpty()) {
      keys.add(trail, true, true);
    }
    if (!id.equals(trail.id())) {
      return;
    }
    Map<String, Fixture.Attempt> results = new LinkedHashMap<>();
    for (Side side : Side.values()) {
      Leg leg = side == Side.SHADOW ? trail.latestShadow() : trail.leg(side);
      Entry last = leg.last();
      if (last != null) {
        results.put(
            side.label(),
            new Fixture.Attempt(
                last.result().label(),
                leg.attempts().size(),
                last.label() == Names.NONE ? null : names.of(last.label()),
                last.text(Entry.Text.OTHER_ID),
                json(last.rows(), "{}"),
                json(last.effects(), "[]")));
      }
    }
    Entry keyed = trail.keyed();
    found =
        new Found(
            names.of(trail.jobType()), keyed == null ? null : keyed.text(Entry.Text.KEY), results);
  }

  private Optional<StoredMessage> copy() {
    Copies.Filter filter =
        new Copies.Filter(route.name(), Instant.EPOCH, Scan.FOREVER, Set.of(), Set.of(id));
    return store.copies().after(filter, 0).stream().findFirst();
  }

  private Map<String, Map<String, List<Map<String, @Nullable String>>>> rows(
      Keys keys, String key) {
    Map<String, Map<String, List<Map<String, @Nullable String>>>> all = new LinkedHashMap<>();
    for (RowsConfig config : route.rows()) {
      KeyRows rows = new RowComparer(config, keys, Progress.NONE).rowsOf(key);
      all.put(
          config.name(),
          new TreeMap<>(
              Map.of(
                  Side.LEGACY.label(),
                  values(rows.legacy()),
                  Side.SHADOW.label(),
                  values(rows.shadow()))));
    }
    return all;
  }

  private static List<Map<String, @Nullable String>> values(List<Map<String, Shown>> rows) {
    List<Map<String, @Nullable String>> plain = new ArrayList<>();
    for (Map<String, Shown> row : rows) {
      Map<String, @Nullable String> values = new LinkedHashMap<>();
      row.forEach((column, value) -> values.put(column, value.value()));
      plain.add(values);
    }
    return plain;
  }

  private static Fixture.Payload payload(Message message) {
    return new Fixture.Payload(
        new String(message.body(), UTF_8),
        Base64.getEncoder().encodeToString(message.body()),
        message.headers(),
        message.properties());
  }

  private static String json(byte[] written, String none) {
    return written.length == 0 ? none : ReportedRows.strict(written);
  }
}
