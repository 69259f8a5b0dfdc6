package dev.turnout.app.admin;

import static java.util.Objects.requireNonNullElse;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.vertx.ext.web.RoutingContext;

/** Renders and sends pages. Their links are relative, so that they work behind a proxy's prefix. */
public final class HtmlPages {
  private static final String POLICY =
      "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'";
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(null, ContentType.Html, null, "dev.turnout.app.templates");

  /**
   * A page of one sentence.
   *
   * @param home the dashboard's address, relative to the page's
   */
  public record Notice(String title, String text, String home) {}

  private HtmlPages() {}

  public static String render(String template, Record model) {
    StringOutput html = new StringOutput();
    TEMPLATES.render(template, model, html);
    return html.toString();
  }

  public static void send(RoutingContext call, int status, String page) {
    call.response().putHeader("Content-Security-Policy", POLICY);
    HttpReplies.send(call, status, "text/html; charset=utf-8", page);
  }

  /** The API always answers JSON, since some HTTP libraries ask for HTML by default. */
  static boolean isWantedBy(RoutingContext call) {
    return requireNonNullElse(call.request().getHeader("Accept"), "").contains("text/html")
        && !path(call).startsWith("/api/");
  }

  static void refuse(RoutingContext call, int status, String sentence) {
    int depth = (int) path(call).chars().skip(1).filter(character -> character == '/').count();
    String title = status == 404 ? "No such page" : "This page cannot be shown";
    send(
        call, status, render("notice.jte", new Notice(title, sentence, "../".repeat(depth) + ".")));
  }

  private static String path(RoutingContext call) {
    return requireNonNullElse(call.request().path(), "/");
  }
}
