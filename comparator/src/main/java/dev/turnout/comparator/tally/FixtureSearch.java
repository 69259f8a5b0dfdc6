package dev.turnout.comparator.tally;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.summary.ReportedRows;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.MessageJoin;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.comparator.report.Fixture;
import dev.turnout.comparator.tally.tables.WorkedKeys;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.rows.KeyRows;
import dev.turnout.rows.RowComparer;
import dev.turnout.rows.RowProgress;
import dev.turnout.rows.ShownValue;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.CopyTable;
import dev.turnout.store.tables.StoredMessage;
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
  private final EvidenceSpan span;
  private final String id;
  private @Nullable Found found;

  public FixtureSearch(Store store, RouteConfig route, EvidenceSpan span, String id) {
    this.store = store;
    this.route = route;
    this.span = span;
    this.id = id;
  }

  /** Throws {@link RowsException} when a table cannot be read. */
  public Optional<Fixture> find(Function<StoredMessage, Message> restore) {
    EvidenceScan scan = new EvidenceScan(store, route, span, true);
    try (MessageJoin join = new MessageJoin(scan.selection.bytes());
        WorkedKeys keys = new WorkedKeys(store, route, scan, span)) {
      scan.into(join, part -> {});
      join.drain(history -> visit(history, keys, scan.names), part -> {});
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

  private void visit(MessageHistory history, WorkedKeys keys, NameTable names) {
    if (!route.rows().isEmpty()) {
      keys.add(history, true, true);
    }
    if (!id.equals(history.id())) {
      return;
    }
    Map<String, Fixture.Attempt> results = new LinkedHashMap<>();
    for (Side side : Side.values()) {
      SideHistory onSide = side == Side.SHADOW ? history.latestShadow() : history.onSide(side);
      BlockEntry last = onSide.last();
      if (last != null) {
        results.put(
            side.label(),
            new Fixture.Attempt(
                last.result().label(),
                onSide.attempts().size(),
                last.label() == NameTable.NONE ? null : names.of(last.label()),
                last.text(BlockEntry.Text.OTHER_ID),
                json(last.rows(), "{}"),
                json(last.effects(), "[]")));
      }
    }
    BlockEntry keyed = history.keyed();
    found =
        new Found(
            names.of(history.jobType()),
            keyed == null ? null : keyed.text(BlockEntry.Text.KEY),
            results);
  }

  private Optional<StoredMessage> copy() {
    CopyTable.Filter filter =
        new CopyTable.Filter(
            route.name(), Instant.EPOCH, EvidenceScan.FOREVER, Set.of(), Set.of(id));
    return store.copies().after(filter, 0).stream().findFirst();
  }

  private Map<String, Map<String, List<Map<String, @Nullable String>>>> rows(
      WorkedKeys keys, String key) {
    Map<String, Map<String, List<Map<String, @Nullable String>>>> all = new LinkedHashMap<>();
    for (RowsConfig config : route.rows()) {
      KeyRows rows = new RowComparer(config, keys, RowProgress.NONE).rowsOf(key);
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

  private static List<Map<String, @Nullable String>> values(List<Map<String, ShownValue>> rows) {
    List<Map<String, @Nullable String>> plain = new ArrayList<>();
    for (Map<String, ShownValue> row : rows) {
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
