package dev.turnout.rows.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.config.RowsConfig.Rows;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.spill.Spool;
import dev.turnout.rows.values.ExactJson;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that the shadow reported in its outcomes. Its columns are all the names in them. */
final class ReportedRowSource implements RowSource {
  private static final int MAX_COLUMNS = 1600;

  private final Spool spool = new Spool();
  private final Map<String, SourceColumn> columns = new LinkedHashMap<>();

  ReportedRowSource(Rows rows, Consumer<Consumer<String>> reported) {
    try {
      reported.accept(json -> add(json, requireNonNull(rows.table()), rows.zone()));
    } catch (RuntimeException e) {
      spool.close();
      throw e;
    }
  }

  private void add(String json, String table, ZoneId zone) {
    JsonNode row = ExactJson.parse(json);
    if (row == null || !row.isObject()) {
      throw new RowsException(
          "the shadow reported a row of "
              + table
              + " that is too large, or is not a JSON object with distinct names");
    }
    row.fieldNames()
        .forEachRemaining(
            name ->
                columns.computeIfAbsent(
                    name, n -> new SourceColumn(n, n, Encoding.REPORTED, 0, zone)));
    if (columns.size() > MAX_COLUMNS) {
      throw new RowsException(
          "the shadow reported more than " + MAX_COLUMNS + " different columns of " + table);
    }
    spool.add(spool.records(), ExactJson.bytes(row));
  }

  @Override
  public List<SourceColumn> columns() {
    return List.copyOf(columns.values());
  }

  @Override
  public void read(List<SourceColumn> wanted, @Nullable Lookup lookup, Consumer<byte[]> each) {
    readAfter(0, wanted, each);
  }

  private void readAfter(long skipped, List<SourceColumn> wanted, Consumer<byte[]> each) {
    byte[][] fields = new byte[wanted.size()][];
    spool.forEach(
        (position, json) -> {
          if (position < skipped) {
            return;
          }
          JsonNode row = requireNonNull(ExactJson.parse(new String(json, UTF_8)));
          for (int field = 0; field < fields.length; field++) {
            SourceColumn column = wanted.get(field);
            fields[field] =
                column.encoding() != Encoding.ABSENT && row.hasNonNull(column.name())
                    ? ExactJson.bytes(row.get(column.name()))
                    : null;
          }
          each.accept(PackedRow.of(fields));
        });
  }

  @Override
  public void survey(
      List<SourceColumn> wanted, @Nullable SourceColumn counter, int most, Consumer<byte[]> each) {
    Deque<byte[]> newest = new ArrayDeque<>();
    readAfter(spool.records() - most, wanted, newest::addFirst);
    newest.forEach(each);
  }

  @Override
  public void abort() {
    // A read of the local spool never waits, and its consumer stops it.
  }

  @Override
  public void close() {
    spool.close();
  }
}
