package dev.turnout.comparator.render;

import dev.turnout.comparator.situation.Situation;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A report laid out once, for HTML, Markdown and the terminal alike. All its text is plain, except
 * that sentences have their commands in backticks.
 */
public record Page(String title, String subtitle, List<Link> links, List<Chapter> chapters) {
  /** {@code address} is relative, and never a user's text. */
  public record Link(String text, String address) {}

  /** One route. The index has no {@code opening}. */
  public record Chapter(String name, @Nullable Situation opening, List<Section> sections) {}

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
      implements Part {
    /** Whether a phone is too narrow for its columns, so that each row becomes a block. */
    public boolean isWide() {
      return columns.size() > 3
          || columns.stream().anyMatch(column -> column.style() == Style.PROSE);
    }
  }

  /** Charts side by side. Only HTML shows them. */
  public record Charts(List<Chart> charts, String caption) implements Part {}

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

  /** {@code tone} is empty, a verdict's, severity's or side's label, or {@code bad}. */
  public record Cell(String text, String tone, String link) {
    public boolean isNone() {
      return text.equals(Grid.NONE);
    }
  }
}
