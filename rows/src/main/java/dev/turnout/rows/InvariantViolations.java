package dev.turnout.rows;

import com.dynatrace.hash4j.hashing.HashStream64;
import dev.turnout.config.Invariant;
import dev.turnout.config.RowsConfig;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.values.KeyFolding;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** The rows that an invariant's query returned, by route key. It holds hashes and no values. */
public final class InvariantViolations {
  /** The number and digest of one key's rows. The digest does not depend on their order. */
  public record Rows(long count, long digest) {
    public static final Rows NONE = new Rows(0, 0);

    private Rows plus(Rows more) {
      return new Rows(count + more.count, digest + more.digest);
    }
  }

  public static final int MAX_KEYS = 5_000;
  private static final int MAX_ROWS = 1_000_000;

  private final List<SourceColumn> columns;
  private final int keyField;
  private final TreeMap<Long, Rows> byKey = new TreeMap<>();
  private long ceiling = Long.MAX_VALUE;
  private long rows;
  private long keyless;

  private InvariantViolations(Invariant invariant, List<SourceColumn> columns) {
    this.columns = columns;
    String name = invariant.routeKey();
    keyField = name == null ? 0 : columns.indexOf(named(name, columns));
  }

  /** Runs the query in a read-only transaction. Throws {@link RowsException} when that fails. */
  public static InvariantViolations read(Invariant invariant) {
    RowsConfig.Rows query =
        new RowsConfig.Rows(invariant.database(), null, invariant.query(), ZoneOffset.UTC);
    try (RowSource source =
        RowSource.open("violating", query, invariant.timeout(), (table, each) -> {})) {
      if (source.columns().isEmpty()) {
        throw new RowsException("the query has no column; select the route's key");
      }
      InvariantViolations found = new InvariantViolations(invariant, source.columns());
      source.read(
          source.columns(),
          null,
          row -> {
            if (found.rows == MAX_ROWS) {
              source.abort();
              throw new RowsException(
                  "the query returns over 1,000,000 rows; select only those that are wrong");
            }
            found.add(new PackedRow(row));
          });
      return found;
    }
  }

  /**
   * A hash that is the same for a message's key and for that key as a database may store it: in
   * another case, padded, as a number, or as a UUID's bytes.
   */
  public static long hashOfKey(String key) {
    return ColumnLayout.HASHER.hashCharsToLong(KeyFolding.folded(key));
  }

  /** The {@link #hashOfKey} of each key with rows, up to {@link #ceiling}. */
  public Set<Long> keys() {
    return Collections.unmodifiableSet(byKey.keySet());
  }

  public Rows of(long key) {
    return byKey.getOrDefault(key, Rows.NONE);
  }

  /**
   * {@link Long#MAX_VALUE} unless more than {@link #MAX_KEYS} keys have rows. The lowest hashes are
   * kept then, so that one reading can still be compared with the next.
   */
  public long ceiling() {
    return ceiling;
  }

  public long rows() {
    return rows;
  }

  /** The rows whose key is NULL. */
  public long keyless() {
    return keyless;
  }

  public String keyColumn() {
    return columns.get(keyField).name();
  }

  private void add(PackedRow row) {
    rows++;
    Value key = row.value(keyField, columns.get(keyField));
    if (key instanceof Value.Null) {
      keyless++;
      return;
    }
    long hash = ColumnLayout.HASHER.hashCharsToLong(KeyFolding.folded(key));
    if (hash <= ceiling) {
      byKey.merge(hash, new Rows(1, digest(row)), Rows::plus);
    }
    if (byKey.size() > MAX_KEYS) {
      ceiling = byKey.lastKey() - 1;
      byKey.pollLastEntry();
    }
  }

  private long digest(PackedRow row) {
    HashStream64 digest = ColumnLayout.HASHER.hashStream();
    for (int field = 0; field < columns.size(); field++) {
      digest.putString(ValueText.plain(row.value(field, columns.get(field))));
    }
    return digest.getAsLong();
  }

  private static SourceColumn named(String name, List<SourceColumn> columns) {
    return ColumnLayout.find(name, columns, SourceColumn::name)
        .orElseThrow(
            () ->
                new RowsException(
                    "the query has no column %s; correct route_key. It has: %s"
                        .formatted(name, SourceColumn.names(columns))));
  }
}
