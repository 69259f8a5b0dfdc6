package dev.turnout.brokers.sql.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Splits rows into chunks that are small enough for one statement. */
final class StatementChunks {
  /** Far below MySQL's packet limit, however the values are escaped. A larger row goes alone. */
  private static final int MOST_LENGTH = 1 << 20;

  private StatementChunks() {}

  /** For statements that name rows only by their ids. */
  static <T> List<List<T>> of(List<T> rows, int most) {
    return of(rows, most, row -> Map.of());
  }

  static <T> List<List<T>> of(
      List<T> rows, int most, Function<T, Map<JobsColumn, @Nullable Object>> values) {
    List<List<T>> parts = new ArrayList<>();
    int from = 0;
    long length = 0;
    for (int i = 0; i < rows.size(); i++) {
      long own = length(values.apply(rows.get(i)));
      if (i > from && (i - from == most || length + own > MOST_LENGTH)) {
        parts.add(rows.subList(from, i));
        from = i;
        length = 0;
      }
      length += own;
    }
    if (from < rows.size()) {
      parts.add(rows.subList(from, rows.size()));
    }
    return parts;
  }

  private static long length(Map<JobsColumn, @Nullable Object> values) {
    long length = 0;
    for (Object value : values.values()) {
      length += value instanceof String text ? text.length() : 0;
      length += value instanceof byte[] bytes ? bytes.length : 0;
    }
    return length;
  }
}
