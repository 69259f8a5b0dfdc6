package dev.turnout.comparator.render;

import dev.turnout.comparator.situation.Situation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Renders a page as plain text for the terminal. */
public final class PlainText {
  private static final int EXAMPLES = 3;

  private final StringBuilder text = new StringBuilder();

  private PlainText() {}

  public static String of(Page page) {
    PlainText out = new PlainText();
    out.line(page.title());
    out.line(page.subtitle());
    page.chapters().forEach(out::chapter);
    return out.text.toString();
  }

  private void chapter(Page.Chapter chapter) {
    Situation opening = chapter.opening();
    if (opening != null) {
      line("");
      line(chapter.name() + ": " + opening.headline());
      for (Answer answer : Answer.of(opening)) {
        for (int i = 0; i < answer.sentences().size(); i++) {
          line("  %-17s  %s".formatted(i == 0 ? answer.question() : "", answer.sentences().get(i)));
        }
      }
    }
    for (Page.Section section : chapter.sections()) {
      if (section.parts().stream().allMatch(Page.Charts.class::isInstance)) {
        continue;
      }
      line("");
      line(section.title());
      for (int i = 0; i < section.parts().size(); i++) {
        text.append(i > 0 ? "\n" : "");
        part(section.parts().get(i));
      }
    }
  }

  private void part(Page.Part part) {
    if (part instanceof Page.Remark remark) {
      line("  " + remark.text());
    } else if (part instanceof Page.Points points) {
      points.items().forEach(item -> line("  - " + item));
    } else if (part instanceof Page.Table table) {
      table(table);
    }
  }

  private void table(Page.Table table) {
    if (!table.caption().isEmpty()) {
      line("  " + table.caption());
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(table.columns().stream().map(Page.Column::title).toList());
    table.rows().stream()
        .limit(table.folded() ? EXAMPLES : Long.MAX_VALUE)
        .forEach(row -> rows.add(row.stream().map(Page.Cell::text).toList()));
    int[] widths = new int[table.columns().size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    for (List<String> row : rows) {
      StringBuilder cells = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        boolean right = table.columns().get(i).style() == Page.Style.NUMBER;
        cells.append("  ").append(right ? padding + row.get(i) : row.get(i) + padding);
      }
      line(cells.toString());
    }
  }

  /** Control characters in users' text must not reach the terminal as commands. */
  private void line(String line) {
    text.append(line.replaceAll("[\\p{Cc}\\p{Cf}]", "?").stripTrailing()).append('\n');
  }
}
