package dev.turnout.comparator.render;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Renders a page as one HTML file with no scripts or external files. Templates escape all text. */
public final class Html {
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(
          null, ContentType.Html, null, "dev.turnout.comparator.templates");

  private static final Pattern LINKS =
      Pattern.compile("<nav class=\"links\".*?</nav>\n", Pattern.DOTALL);

  private Html() {}

  public static String of(Page page) {
    return render("page.jte", page);
  }

  /** Renders sections for use in another page, which must include the {@link #style}. */
  public static String of(List<Page.Section> sections) {
    return render("sections.jte", sections);
  }

  /** Replaces the links of a page that has some. */
  public static String relink(String page, List<Page.Link> links) {
    return LINKS.matcher(page).replaceFirst(Matcher.quoteReplacement(render("links.jte", links)));
  }

  public static String style() {
    return render("style.jte", null);
  }

  private static String render(String template, @Nullable Object model) {
    StringOutput html = new StringOutput();
    TEMPLATES.render(template, model, html);
    return html.toString().strip() + "\n";
  }
}
