package dev.turnout.rows.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnout.capture.ReportedValues;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.ValueParser;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt did to one row, all its statements taken together. An update's images may lack
 * the columns that it did not change.
 *
 * @param key the columns that identify the row; empty if its table has none
 * @param generated the columns whose values the database or an ORM draws
 * @param given those of them to which the job gave a value of its own, if it inserted the row
 * @param before empty for an insert, as {@code after} is for a delete
 */
public record RowChange(
    String table,
    List<String> key,
    List<String> generated,
    List<String> given,
    Map<String, JsonNode> before,
    Map<String, JsonNode> after) {
  /** The words complete "the shadow ... a row". */
  public enum Kind {
    INSERTS,
    UPDATES,
    DELETES;

    public String words() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads a side's {@code changes}, in the order of each row's first change. */
  public static List<RowChange> net(JsonNode changes, Predicate<String> comparesTable) {
    List<RowChange> net = new ArrayList<>();
    Map<List<Object>, Deque<Integer>> placesByRow = new HashMap<>();
    for (JsonNode json : changes) {
      RowChange next =
          new RowChange(
              json.path("table").asText(),
              names(json.path("key")),
              names(json.path("generated")),
              names(json.path("given")),
              image(json.path("old")),
              image(json.path("new")));
      if (!comparesTable.test(next.table())) {
        continue;
      }
      // An insert follows on from the delete of the same row.
      Deque<Integer> places =
          placesByRow.get(
              next.identity(next.kind() == Kind.INSERTS ? next.after() : next.before()));
      boolean follows =
          places != null
              && !places.isEmpty()
              && (net.get(places.getLast()).after().isEmpty() == next.before().isEmpty());
      int place = follows ? requireNonNull(places).removeLast() : net.size();
      if (follows) {
        net.set(place, net.get(place).then(next));
      } else {
        net.add(next);
      }
      placesByRow
          .computeIfAbsent(
              next.identity(next.kind() == Kind.DELETES ? next.before() : next.after()),
              row -> new ArrayDeque<>())
          .add(place);
    }
    return net.stream()
        .filter(change -> !change.before().equals(change.after()))
        .flatMap(RowChange::withoutKeylessUpdates)
        .toList();
  }

  private static List<String> names(JsonNode list) {
    return list.valueStream().map(JsonNode::asText).toList();
  }

  private static Map<String, JsonNode> image(JsonNode row) {
    Map<String, JsonNode> columns = new LinkedHashMap<>();
    row.properties().forEach(column -> columns.put(column.getKey(), column.getValue()));
    return columns;
  }

  private RowChange then(RowChange next) {
    Map<String, JsonNode> first = new LinkedHashMap<>(before.isEmpty() ? Map.of() : next.before());
    first.putAll(before);
    if (next.kind() != Kind.UPDATES) {
      return new RowChange(table, key, generated, given, first, next.after());
    }
    Map<String, JsonNode> last = new LinkedHashMap<>(next.after());
    last.putAll(after);
    for (String column : next.changed()) {
      last.put(column, next.after().get(column));
      if (kind() == Kind.UPDATES) {
        first.put(column, startOf(column, next));
      }
    }
    Stream<String> rekeyed = next.changed().stream().filter(key::contains);
    return new RowChange(
        table, key, generated, Stream.concat(given.stream(), rekeyed).toList(), first, last);
  }

  /**
   * What two updates take a column from. Between two transactions, others may have moved it too.
   */
  private JsonNode startOf(String column, RowChange next) {
    JsonNode found = next.before().getOrDefault(column, NullNode.getInstance());
    if (!changed().contains(column)) {
      return found;
    }
    BigDecimal moved = movement(column);
    BigDecimal end = number(found);
    if (found.equals(after.get(column)) || moved == null || end == null) {
      return before.getOrDefault(column, NullNode.getInstance());
    }
    String start = end.subtract(moved).toPlainString();
    return found.isTextual() ? TextNode.valueOf(start) : requireNonNull(ExactJson.parse(start));
  }

  /** Without a key, an update cannot be told from a delete and an insert. */
  private Stream<RowChange> withoutKeylessUpdates() {
    return key.isEmpty() && kind() == Kind.UPDATES
        ? Stream.of(
            new RowChange(table, key, generated, given, before, Map.of()),
            new RowChange(table, key, generated, given, Map.of(), after))
        : Stream.of(this);
  }

  /** The same change, as if its side had drawn the values of those columns. */
  RowChange drawing(Predicate<String> columns) {
    return new RowChange(
        table, key, generated, given.stream().filter(columns.negate()).toList(), before, after);
  }

  public Kind kind() {
    return before.isEmpty() ? Kind.INSERTS : after.isEmpty() ? Kind.DELETES : Kind.UPDATES;
  }

  /** The table and the values that identify the row in that image. */
  List<Object> identity(Map<String, JsonNode> image) {
    return List.of(
        table,
        key.isEmpty()
            ? image
            : key.stream().map(column -> String.valueOf(image.get(column))).toList());
  }

  /** The columns that an update gave another value. */
  public List<String> changed() {
    return after.keySet().stream()
        .filter(column -> !Objects.equals(before.get(column), after.get(column)))
        .toList();
  }

  /** The columns of which it has only a hash, since they were ignored when the shadow ran. */
  Stream<String> hidden() {
    return Stream.of(before, after)
        .flatMap(image -> image.entrySet().stream())
        .filter(
            column ->
                column.getValue().isTextual()
                    && column.getValue().asText().startsWith(ReportedValues.HIDDEN))
        .map(Map.Entry::getKey);
  }

  /** How far an update moved a number; null for any other value. */
  public @Nullable BigDecimal movement(String column) {
    BigDecimal from = number(before.get(column));
    BigDecimal to = number(after.get(column));
    // A decimal column keeps its scale, and text such as a version does not.
    return from == null
            || to == null
            || (requireNonNull(after.get(column)).isTextual() && from.scale() != to.scale())
        ? null
        : to.subtract(from);
  }

  /** A long decimal comes from MySQL as text. */
  public static @Nullable BigDecimal number(@Nullable JsonNode value) {
    return value == null || (value.isTextual() && !value.asText().contains("."))
        ? null
        : ValueParser.number(ExactJson.value(value, ZoneOffset.UTC));
  }
}
