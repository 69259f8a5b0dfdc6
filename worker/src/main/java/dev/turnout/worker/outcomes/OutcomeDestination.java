package dev.turnout.worker.outcomes;

import dev.turnout.connections.Options;
import dev.turnout.connections.Tls;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;

/** Where a worker's outcome lines go. */
@FunctionalInterface
public interface OutcomeDestination {
  /** Throws {@code ConfigException} if the destination can never work. */
  OutcomeSink open(String queue);

  /** Reads {@code outcomes}, which is a folder or the router's URL, and its companions. No I/O. */
  static OutcomeDestination read(Options settings) {
    Duration keep = settings.duration("keep_outcomes").orElse(Duration.ofDays(30));
    if (keep.toDays() < 1) {
      throw settings.wrong("keep_outcomes", "is too short; use at least 1d");
    }
    String token = settings.value("outcomes_token", OutcomeDestination::token).orElse(null);
    Tls tls = new Tls(settings.path("outcomes_ca").orElse(null), null, null);
    if (!settings.text("outcomes").orElse("").contains("://")) {
      Path root = settings.path("outcomes").orElse(settings.folder().resolve("logs/turnout"));
      return queue -> new OutcomeFolder(root, queue, keep);
    }
    String endpoint = settings.value("outcomes", OutcomeDestination::endpoint).orElseThrow();
    return queue ->
        new OutcomePoster(
            URI.create(endpoint + "?queue=" + URLEncoder.encode(queue, StandardCharsets.UTF_8)),
            token,
            tls);
  }

  private static String endpoint(String url) {
    if (!url.matches("https?://(\\[[0-9A-Fa-f:]+]|[A-Za-z0-9.-]+)(:\\d{1,5})?(/[\\w./~%-]*)?")
        || URI.create(url).getHost() == null) {
      throw new IllegalArgumentException(
          "is not the router's URL; write http://HOST:PORT or https://HOST:PORT, with no login"
              + " and no _ in the host");
    }
    String base = url.replaceFirst("/$", "");
    return base.endsWith("/outcomes") ? base : base + "/api/outcomes";
  }

  private static String token(String text) {
    if (!text.matches("[ -~]+")) {
      throw new IllegalArgumentException("has a line break, or a character that is not ASCII");
    }
    return text;
  }
}
