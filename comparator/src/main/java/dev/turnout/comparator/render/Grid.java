package dev.turnout.comparator.render;

import dev.turnout.comparator.render.Page.Cell;
import dev.turnout.comparator.render.Page.Column;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Page.Table}. */
public final class Grid {
  static final String NONE = "-";

  private final List<Column> columns = new ArrayList<>();
  private final List<List<Cell>> rows = new ArrayList<>();

  public Grid with(Style style, String... titles) {
    Stream.of(titles).forEach(title -> columns.add(new Column(title, style)));
    return this;
  }

  /** A value is a cell, a count, a text, or null for none. */
  public void row(@Nullable Object... values) {
    rows.add(Arrays.stream(values).map(Grid::cell).toList());
  }

  /** A cell for a verdict's or a side's label, which also chooses its colour. */
  public static Cell label(String label) {
    return new Cell(label, label, "");
  }

  /** A count that stands out unless it is zero. */
  public static Cell alarming(@Nullable Long count) {
    return new Cell(
        count == null ? NONE : ReportText.number(count),
        count != null && count > 0 ? "bad" : "",
        "");
  }

  public Stream<Page.Part> table(String caption) {
    return build(caption, false);
  }

  Stream<Page.Part> examples(String caption) {
    return build(caption, true);
  }

  /** Leaves out the columns that hold nothing, and the whole table if it has no rows. */
  private Stream<Page.Part> build(String caption, boolean folded) {
    List<Integer> used =
        IntStream.range(0, columns.size())
            .filter(
                i ->
                    rows.stream()
                        .map(row -> row.get(i).text())
                        .anyMatch(text -> !text.equals(NONE) && !text.isEmpty()))
            .boxed()
            .toList();
    return rows.isEmpty()
        ? Stream.empty()
        : Stream.of(
            new Page.Table(
                caption,
                folded,
                used.stream().map(columns::get).toList(),
                rows.stream().map(row -> used.stream().map(row::get).toList()).toList()));
  }

  private static Cell cell(@Nullable Object value) {
    if (value instanceof Cell cell) {
      return cell;
    }
    return new Cell(
        value == null
            ? NONE
            : value instanceof Long count ? ReportText.number(count) : value.toString(),
        "",
        "");
  }
}
