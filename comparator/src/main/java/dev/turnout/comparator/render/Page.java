package dev.turnout.comparator.render;

import java.util.List;
import java.util.Locale;

/** A report laid out once, for HTML, Markdown and the terminal alike. All its text is plain. */
public record Page(String title, String subtitle, List<Chapter> chapters) {
  /** One route. {@code tone} is its verdict's label. */
  public record Chapter(
      String name, String tone, String summary, List<String> reasons, List<Section> sections) {}

  /** Sections with no parts are left out. */
  public record Section(String title, List<Part> parts) {}

  public sealed interface Part {}

  /** A caption or a remark. */
  public record Remark(String text) implements Part {}

  /** A list of sentences. */
  public record Points(List<String> items) implements Part {}

  /**
   * A table.
   *
   * @param folded whether it holds examples, which HTML collapses and the terminal cuts short
   */
  public record Table(String caption, boolean folded, List<Column> columns, List<List<Cell>> rows)
      implements Part {}

  /** Charts side by side. Only HTML shows them. */
  public record Charts(List<Chart> charts) implements Part {}

  public record Column(String title, Style style) {}

  /** How a column's cells are aligned and styled. */
  public enum Style {
    WORD,
    NUMBER,
    CODE,
    PROSE;

    public String css() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** {@code tone} is empty, a verdict's label, a side's label, or {@code bad}. */
  public record Cell(String text, String tone, String link) {}
}
