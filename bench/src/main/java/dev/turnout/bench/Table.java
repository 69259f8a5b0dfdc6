package dev.turnout.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints Markdown tables whose columns also line up in a terminal. */
public final class Table {
  private Table() {}

  /** Whole from a thousand up, and otherwise to three digits. */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      return "-";
    }
    return Math.abs(value) >= 1000
        ? String.format(Locale.ROOT, "%,.0f", value)
        : new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  public static void print(List<String> heading, List<List<String>> rows) {
    int[] widths = heading.stream().mapToInt(cell -> Math.max(3, cell.length())).toArray();
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    System.out.println();
    print(heading, widths);
    print(Arrays.stream(widths).mapToObj("-"::repeat).toList(), widths);
    rows.forEach(row -> print(row, widths));
  }

  private static void print(List<String> cells, int[] widths) {
    StringBuilder line = new StringBuilder("|");
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(widths[column] - cell.length());
      line.append(' ').append(column == 0 ? cell + padding : padding + cell).append(" |");
    }
    System.out.println(line);
  }
}
