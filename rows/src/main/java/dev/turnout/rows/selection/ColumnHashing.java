package dev.turnout.rows.selection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnout.config.HashConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.rows.hashing.OutcomeHasher;
import dev.turnout.rows.values.HashMatcher;
import dev.turnout.rows.values.HashedValue;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
import java.time.ZoneOffset;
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
  static final ColumnHashing NONE = new ColumnHashing(null, "", false);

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
  Value whole(Value value) {
    return config == null || !named || value instanceof Value.Null || HashedValue.in(value) != null
        ? value
        : new Value.Text(HashedValue.of(config.keys(), value).text(), ZoneOffset.UTC);
  }

  /** The value as a report may have it. {@code personal} are the row's named values. */
  Value shown(String column, Value value, List<String> personal) {
    if (config == null || named) {
      return whole(value);
    }
    JsonNode plain = TextNode.valueOf(ValueText.plain(value));
    JsonNode hashed =
        new OutcomeHasher(config, List.of(), ZoneOffset.UTC).column(table, column, plain, personal);
    return hashed.equals(plain) ? value : new Value.Text(hashed.asText(), ZoneOffset.UTC);
  }
}
