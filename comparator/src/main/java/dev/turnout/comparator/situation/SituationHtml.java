package dev.turnout.comparator.situation;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.util.Map;

/** Renders this package's templates for the pages of other modules. Templates escape all text. */
public final class SituationHtml {
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(
          null, ContentType.Html, null, "dev.turnout.comparator.templates");

  private SituationHtml() {}

  /** The page must include the reports' style, and {@link #style}. */
  public static String of(String route, Situation situation) {
    return render("situation.jte", Map.of("route", route, "situation", situation));
  }

  /** A sentence, with what it has in backticks shown as code. */
  public static String sentence(String text) {
    return render("sentence.jte", Map.of("text", text));
  }

  public static String style() {
    return render("situationStyle.jte", Map.of());
  }

  private static String render(String template, Map<String, Object> parameters) {
    StringOutput html = new StringOutput();
    TEMPLATES.render(template, parameters, html);
    return html.toString().strip();
  }
}
