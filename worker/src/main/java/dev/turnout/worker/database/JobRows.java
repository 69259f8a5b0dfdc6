package dev.turnout.worker.database;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.connections.Database;
import dev.turnout.worker.PermanentFailure;
import dev.turnout.worker.payload.PayloadBinder;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a handler's maps and records into columns, and inserts or updates rows from them. */
public final class JobRows {
  private JobRows() {}

  public static Map<String, @Nullable Object> columns(Object row) {
    Map<String, @Nullable Object> columns = new LinkedHashMap<>();
    if (row instanceof Map<?, ?> map) {
      // Sorted, so that one kind of row is always one statement.
      map.entrySet().stream()
          .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
          .forEach(entry -> columns.put(entry.getKey().toString(), plain(entry.getValue())));
    } else if (row instanceof Record) {
      for (RecordComponent component : row.getClass().getRecordComponents()) {
        columns.put(PayloadBinder.snakeCase(component.getName()), plain(read(component, row)));
      }
    } else {
      throw new PermanentFailure("A row is a Map or a record, not " + row.getClass().getName());
    }
    return columns;
  }

  private static @Nullable Object read(RecordComponent component, Object row) {
    try {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(row);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot read " + component, e);
    }
  }

  /** Converts a value to a type that every driver accepts and a shadow reports the same way. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return plain(optional.orElse(null));
    }
    if (value instanceof JsonNode node) {
      return PayloadBinder.JSON.convertValue(node, Object.class);
    }
    if (value instanceof Instant instant) {
      return instant.atOffset(ZoneOffset.UTC);
    }
    if (value instanceof ZonedDateTime time) {
      return time.toOffsetDateTime();
    }
    return value instanceof Enum<?> constant ? constant.name() : value;
  }

  public static void insert(Connection connection, Database database, String table, Object row)
      throws SQLException {
    Map<String, @Nullable Object> columns = columns(row);
    execute(
        connection,
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                database.quoteTable(table),
                columns.keySet().stream().map(database::quote).collect(Collectors.joining(", ")),
                String.join(", ", Collections.nCopies(columns.size(), "?"))),
        columns.values());
  }

  public static void update(
      Connection connection, Database database, String table, Object values, Object where)
      throws SQLException {
    StringJoiner changes = new StringJoiner(", ");
    StringJoiner conditions = new StringJoiner(" AND ");
    List<@Nullable Object> arguments = new ArrayList<>();
    for (Map.Entry<String, @Nullable Object> column : columns(values).entrySet()) {
      changes.add(database.quote(column.getKey()) + " = ?");
      arguments.add(column.getValue());
    }
    for (Map.Entry<String, @Nullable Object> column : columns(where).entrySet()) {
      if (column.getValue() == null) {
        conditions.add(database.quote(column.getKey()) + " IS NULL");
      } else {
        conditions.add(database.quote(column.getKey()) + " = ?");
        arguments.add(column.getValue());
      }
    }
    execute(
        connection,
        "UPDATE %s SET %s WHERE %s".formatted(database.quoteTable(table), changes, conditions),
        arguments);
  }

  static int execute(Connection connection, String sql, Collection<@Nullable Object> arguments)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      boolean postgres = connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
      int index = 1;
      for (Object argument : arguments) {
        boolean nested =
            argument instanceof Map || argument instanceof Collection || argument instanceof Record;
        Object value = nested ? PayloadBinder.JSON.valueToTree(argument).toString() : argument;
        if (value instanceof String && postgres) {
          // Untyped, so that it fits a JSON or enum column whatever the URL's `stringtype` is.
          statement.setObject(index++, value, Types.OTHER);
        } else {
          statement.setObject(index++, value);
        }
      }
      return statement.executeUpdate();
    }
  }
}
