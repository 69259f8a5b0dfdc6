package dev.turnout.comparator.render;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders a page as GitHub-flavoured Markdown. */
public final class Markdown {
  // An underscore within a word needs no escape. The last two alternatives would make a link.
  private static final Pattern SPECIAL =
      Pattern.compile(
          "[\\\\`*\\[\\]<>|&~#$]|(?<![\\p{L}\\d])_|_(?![\\p{L}\\d])|^[-+=]|(?<=^\\d{1,9})[.)](?= )|(?<=www)\\.|:(?=//)");

  // GitHub finds mentions, addresses and issues after it has removed the backslashes.
  private static final Pattern REFERENCE = Pattern.compile("@|#(?=\\d)");
  private static final String WORD_JOINER = "&#8288;";

  private final StringBuilder text = new StringBuilder();

  private Markdown() {}

  public static String of(Page page) {
    Markdown out = new Markdown();
    out.block("# " + plain(page.title()));
    out.block(plain(page.subtitle()));
    page.chapters().forEach(out::chapter);
    return out.text.toString().stripTrailing() + "\n";
  }

  private void chapter(Page.Chapter chapter) {
    block("## " + plain(chapter.name()) + ": " + chapter.tone());
    block(plain(chapter.summary()));
    points(chapter.reasons());
    for (Page.Section section : chapter.sections()) {
      if (!section.parts().stream().allMatch(Page.Charts.class::isInstance)) {
        block("### " + plain(section.title()));
        section.parts().forEach(this::part);
      }
    }
  }

  private void part(Page.Part part) {
    if (part instanceof Page.Remark remark) {
      block(plain(remark.text()));
    } else if (part instanceof Page.Points points) {
      points(points.items());
    } else if (part instanceof Page.Table table) {
      block(plain(table.caption()));
      row(table.columns().stream().map(Page.Column::title));
      row(
          table.columns().stream()
              .map(column -> column.style() == Page.Style.NUMBER ? "---:" : "---"));
      table.rows().forEach(cells -> row(cells.stream().map(Markdown::cell)));
      text.append('\n');
    }
  }

  private static String cell(Page.Cell cell) {
    return cell.text().equals(Grid.NONE) ? Grid.NONE : plain(cell.text());
  }

  private void points(List<String> items) {
    block(items.stream().map(item -> "- " + plain(item)).collect(Collectors.joining("\n")));
  }

  private void row(Stream<String> cells) {
    text.append(cells.collect(Collectors.joining(" | ", "| ", " |\n")));
  }

  private void block(String block) {
    text.append(block.isEmpty() ? "" : block + "\n\n");
  }

  private static String plain(String text) {
    String escaped = SPECIAL.matcher(text.replaceAll("\\p{Cc}", " ").strip()).replaceAll("\\\\$0");
    return REFERENCE.matcher(escaped).replaceAll("$0" + WORD_JOINER);
  }
}
