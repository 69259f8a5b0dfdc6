package dev.turnout.comparator.render;

import dev.turnout.comparator.situation.Situation;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

  // No other line starts with a bracket, since text has its brackets escaped.
  private static final Pattern LINKS =
      Pattern.compile("^\\[.*", Pattern.MULTILINE | Pattern.UNIX_LINES);

  private final StringBuilder text = new StringBuilder();

  private Markdown() {}

  public static String of(Page page) {
    Markdown out = new Markdown();
    out.block("# " + plain(page.title()));
    out.block(plain(page.subtitle()));
    out.block(links(page.links()));
    page.chapters().forEach(out::chapter);
    return out.text.toString().stripTrailing() + "\n";
  }

  /** Replaces the links of a page that has some. */
  public static String relink(String page, List<Page.Link> links) {
    return LINKS.matcher(page).replaceFirst(Matcher.quoteReplacement(links(links)));
  }

  private static String links(List<Page.Link> links) {
    return links.stream()
        .map(link -> "[" + plain(link.text()) + "](" + link.address() + ")")
        .collect(Collectors.joining(" · "));
  }

  private void chapter(Page.Chapter chapter) {
    Situation opening = chapter.opening();
    if (opening != null) {
      block("## " + plain(chapter.name() + ": " + opening.headline()));
      for (Answer answer : Answer.of(opening)) {
        block("**" + answer.question() + "**");
        points(answer.sentences());
      }
    }
    for (Page.Section section : chapter.sections()) {
      if (!section.parts().stream().allMatch(Page.Charts.class::isInstance)) {
        block("### " + plain(section.title()));
        section.parts().forEach(this::part);
      }
    }
  }

  private void part(Page.Part part) {
    if (part instanceof Page.Remark remark) {
      block(sentence(remark.text()));
    } else if (part instanceof Page.Points points) {
      points(points.items());
    } else if (part instanceof Page.Table table) {
      block(plain(table.caption()));
      row(table.columns().stream().map(Page.Column::title));
      row(
          table.columns().stream()
              .map(column -> column.style() == Page.Style.NUMBER ? "---:" : "---"));
      for (List<Page.Cell> cells : table.rows()) {
        row(
            IntStream.range(0, cells.size())
                .mapToObj(i -> cell(cells.get(i), table.columns().get(i))));
      }
      text.append('\n');
    }
  }

  private static String cell(Page.Cell cell, Page.Column column) {
    if (cell.isNone()) {
      return Grid.NONE;
    }
    return column.style() == Page.Style.PROSE ? sentence(cell.text()) : plain(cell.text());
  }

  private void points(List<String> items) {
    block(items.stream().map(item -> "- " + sentence(item)).collect(Collectors.joining("\n")));
  }

  private void row(Stream<String> cells) {
    text.append(cells.collect(Collectors.joining(" | ", "| ", " |\n")));
  }

  private void block(String block) {
    text.append(block.isEmpty() ? "" : block + "\n\n");
  }

  /** A bar would end a table's cell even within code, so a sentence with one is all text. */
  private static String sentence(String text) {
    return text.contains("|")
        ? plain(text)
        : CodeSpans.render(oneLine(text), Markdown::escape, code -> "`" + code + "`");
  }

  private static String plain(String text) {
    return escape(oneLine(text));
  }

  private static String oneLine(String text) {
    return text.replaceAll("\\p{Cc}", " ").strip();
  }

  private static String escape(String text) {
    String escaped = SPECIAL.matcher(text).replaceAll("\\\\$0");
    return REFERENCE.matcher(escaped).replaceAll("$0" + WORD_JOINER);
  }
}
