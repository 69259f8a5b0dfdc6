package dev.turnout.app.dashboard.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.cli.TimeArgument;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.Letterbox;
import io.vertx.core.MultiMap;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What a page's address asks for. An empty text matches all. Links are relative, so that they work
 * behind a proxy's prefix.
 *
 * @param box a {@link #nameOf name} of one letterbox
 * @param page from 1
 */
public record LetterQuery(
    String route,
    String box,
    String id,
    String type,
    String error,
    String since,
    String until,
    int page) {

  static LetterQuery of(String route, MultiMap parameters) {
    UnaryOperator<String> text = name -> requireNonNullElse(parameters.get(name), "").strip();
    String page = text.apply("page");
    return new LetterQuery(
        route,
        text.apply("box"),
        text.apply("id"),
        text.apply("type"),
        text.apply("error"),
        text.apply("since"),
        text.apply("until"),
        page.matches("[1-9]\\d{0,5}") ? Integer.parseInt(page) : 1);
  }

  public static String nameOf(Letterbox box) {
    return box.side().label() + (box.parked() ? "-parked" : "");
  }

  public boolean isFiltered() {
    return !(id + type + error + since + until).isEmpty();
  }

  /** Throws {@link ConfigException} if a time cannot be read. */
  DeadLetterFilter filter(ZoneId zone, Instant now) {
    return new DeadLetterFilter(
        id.isEmpty() ? Set.of() : Set.of(id),
        type.isEmpty() ? Set.of() : Set.of(type),
        error.isEmpty() ? null : error,
        since.isEmpty() ? null : TimeArgument.of("Since", since, zone, now),
        until.isEmpty() ? null : TimeArgument.of("Until", until, zone, now));
  }

  /** The list that this query asks for. */
  public String link() {
    return link(box, page);
  }

  /** Another page with the same filters. */
  public String link(String toBox, int toPage) {
    return allLink() + filters(toBox, toPage);
  }

  /** Where to post to have a box read although that uses up delivery attempts. */
  public String readLink(Letterbox in) {
    return address("read-dead-letters") + filters(nameOf(in), 1);
  }

  private String filters(String toBox, int toPage) {
    return part("box", toBox)
        + part("id", id)
        + part("type", type)
        + part("error", error)
        + part("since", since)
        + part("until", until)
        + part("page", toPage == 1 ? "" : Integer.toString(toPage));
  }

  public String allLink() {
    return address("dead-letters");
  }

  public String routeLink() {
    return address(".");
  }

  public String letterLink(Letterbox in, String letter) {
    return address("dead-letter") + part("box", nameOf(in)) + part("id", letter);
  }

  /** A command for a shell, with the route's name and then these arguments. */
  public String command(String verb, String... arguments) {
    StringBuilder line = new StringBuilder("turnout dlq " + verb + " " + quoted(route));
    for (String argument : arguments) {
      line.append(' ').append(quoted(argument));
    }
    return line.toString();
  }

  private static String quoted(String word) {
    return word.matches("[\\w.:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  private String address(String path) {
    return path + "?route=" + URLEncoder.encode(route, UTF_8);
  }

  private static String part(String name, String value) {
    return value.isEmpty() ? "" : "&" + name + "=" + URLEncoder.encode(value, UTF_8);
  }
}
