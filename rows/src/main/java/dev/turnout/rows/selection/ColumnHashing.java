package dev.turnout.rows.selection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.common.Json;
import dev.turnout.config.HashConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.rows.hashing.OutcomeHasher;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.values.HashMatcher;
import dev.turnout.rows.values.HashedValue;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a route's {@code hash} applies to a compared column. A user's table has plain values, which
 * must compare with reported hashes and stay out of reports.
 *
 * @param named whether the column is one of {@code hash.fields}
 */
public record ColumnHashing(@Nullable HashConfig config, String table, boolean named) {
  public static final ColumnHashing NONE = new ColumnHashing(null, "", false);

  static ColumnHashing of(RowsConfig rows, ColumnPair column) {
    HashConfig hash = rows.hash();
    if (hash == null) {
      return NONE;
    }
    String table = rows.other().table() == null ? rows.name() : rows.other().table();
    return new ColumnHashing(
        hash,
        table,
        Stream.of(table, rows.name(), String.valueOf(rows.legacy().table()))
            .flatMap(
                one -> Stream.of(one + "." + column.name(), one + "." + column.shadow().name()))
            .anyMatch(hash::names));
  }

  /** See {@link HashMatcher#resolve}. */
  Value resolve(Value reported, Value other) {
    return new HashMatcher(config).resolve(reported, other);
  }

  /** The value's hash if the column is named. */
  public Value whole(Value value) {
    return config == null || !named || value instanceof Value.Null || HashedValue.in(value) != null
        ? value
        : new Value.Text(HashedValue.of(config.keys(), value).text(), ZoneOffset.UTC);
  }

  /** A row's values as a report may have them, in the order of the fields. */
  public static List<Value> shown(List<ColumnPair> fields, PackedRow row, boolean ofLegacy) {
    List<Value> values = fields.stream().map(field -> field.value(row, ofLegacy)).toList();
    ColumnHashing any = fields.isEmpty() ? NONE : fields.get(0).hashing();
    if (any.config() == null) {
      return values;
    }
    ObjectNode texts = Json.MAPPER.createObjectNode();
    List<String> personal = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      if (!(values.get(i) instanceof Value.Null)) {
        texts.put(fields.get(i).name(), ValueText.plain(values.get(i)));
        if (fields.get(i).hashing().named()) {
          personal.add(ValueText.plain(values.get(i)));
        }
      }
    }
    ObjectNode hashed = texts.deepCopy();
    new OutcomeHasher(any.config(), List.of(), ZoneOffset.UTC)
        .hashRow(any.table(), hashed, personal);
    List<Value> shown = new ArrayList<>();
    for (ColumnPair field : fields) {
      JsonNode text = hashed.path(field.name());
      shown.add(
          field.hashing().named() || text.equals(texts.path(field.name()))
              ? field.hashing().whole(values.get(shown.size()))
              : new Value.Text(text.asText(), ZoneOffset.UTC));
    }
    return shown;
  }
}
