package dev.turnout.connections;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A broker's or database's address. Its text form never shows a secret.
 *
 * @param hosts {@code host[:port]}, or several separated by commas
 * @param path decoded, without the leading slash
 */
public record Url(
    String scheme,
    @Nullable String user,
    @Nullable String password,
    String hosts,
    String path,
    Map<String, String> query) {

  // Not java.net.URI: that refuses host lists, underscores in hosts and unescaped passwords. The
  // login ends at the last '@', so no part of a password can be mistaken for a host and shown.
  private static final Pattern FORM =
      Pattern.compile(
          "([A-Za-z][A-Za-z0-9+]*)://(?:([^:/?]*)(?::(.*))?@)?([^/?]*)/?([^?]*)\\??(.*)");
  private static final Pattern LINE_BREAK = Pattern.compile("\\R");
  private static final Pattern HOST =
      Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[\\w.-]+)(?::(\\d{1,5}))?");

  /** Matches a "password" that is really the rest of a URL, up to an '@' in one of its options. */
  private static final Pattern OPTIONS =
      Pattern.compile("(\\d++|[^/]*+/.*)\\?[\\w.-]++=.*|.*[?&][\\w.-]*(?i:password)=.*");

  /** One server of {@link #hosts}. */
  public record Host(String name, int port) {}

  /** Throws {@link IllegalArgumentException} with a message that is safe to show. */
  public static Url parse(String text) {
    if (text.regionMatches(true, 0, "sqlite:", 0, 7)) {
      return new Url("sqlite", null, null, "", text.substring(7).replaceFirst("^//", ""), Map.of());
    }
    if (LINE_BREAK.matcher(text.strip()).find()) {
      throw new IllegalArgumentException(
          "has a line break in it, perhaps at the end of a variable's value");
    }
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()
        || !Stream.of(parts.group(4).split(",", -1)).allMatch(HOST.asMatchPredicate())) {
      throw new IllegalArgumentException("is not a URL; write scheme://user:password@host:port");
    }
    if (HOST.matcher(parts.group(4))
        .results()
        .anyMatch(host -> host.group(2) != null && Integer.parseInt(host.group(2)) > 65_535)) {
      throw new IllegalArgumentException("has a port above 65535");
    }
    if (parts.group(3) != null && OPTIONS.matcher(parts.group(3)).matches()) {
      throw new IllegalArgumentException(
          "is ambiguous; write an @ in an option as %40, and a ? in a password as %3F");
    }
    Map<String, String> query = new LinkedHashMap<>();
    for (String pair : parts.group(6).split("&")) {
      if (!pair.isEmpty()) {
        String[] sides = pair.split("=", 2);
        query.put(decode(sides[0]), sides.length == 2 ? decode(sides[1]) : "");
      }
    }
    return new Url(
        parts.group(1).toLowerCase(Locale.ROOT),
        parts.group(2) == null || parts.group(2).isEmpty() ? null : decode(parts.group(2)),
        parts.group(3) == null ? null : decode(parts.group(3)),
        parts.group(4),
        decode(parts.group(5)),
        Collections.unmodifiableMap(query));
  }

  public boolean hasSecret() {
    return secretCount() > 0;
  }

  /** Counts the login's password and options such as {@code sentinel_password}. */
  public long secretCount() {
    return (password == null ? 0 : 1)
        + query.keySet().stream()
            .filter(name -> name.toLowerCase(Locale.ROOT).endsWith("password"))
            .count();
  }

  public List<Host> servers(int defaultPort) {
    return HOST.matcher(hosts)
        .results()
        .map(
            h ->
                new Host(
                    h.group(1), h.group(2) == null ? defaultPort : Integer.parseInt(h.group(2))))
        .toList();
  }

  /** A '+' and a '%' that starts no escape stay as typed: both are common in passwords. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?![0-9A-Fa-f]{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  @Override
  public String toString() {
    if (scheme.equals("sqlite")) {
      return "sqlite:" + path;
    }
    return scheme
        + "://"
        + (user == null ? "" : user + "@")
        + hosts
        + (path.isEmpty() ? "" : "/" + path.replace("/", "%2f"));
  }
}
