package dev.turnout.config.parsing;

import dev.turnout.config.AdminConfig;
import dev.turnout.connections.Tls;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the file's {@code admin} section. */
final class AdminConfigReader {
  private static final Pattern LISTEN =
      Pattern.compile("(?:(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]*)):)?(\\d{1,5})");

  private AdminConfigReader() {}

  static AdminConfig read(ConfigSection admin) {
    Map<String, String> tokens = tokens(admin);
    Matcher listen = LISTEN.matcher(admin.text("listen").orElse("127.0.0.1:8480").strip());
    if (!listen.matches() || Integer.parseInt(listen.group(3)) > 65_535) {
      throw admin.wrong("listen", "is not an address; write HOST:PORT, like 127.0.0.1:8480");
    }
    String host = listen.group(1) != null ? listen.group(1) : listen.group(2);
    if (host == null) {
      host = "127.0.0.1";
    } else if (host.isEmpty()) {
      host = "0.0.0.0";
    }
    if (tokens.isEmpty() && !AdminConfig.isLoopback(host)) {
      throw admin.wrong(
          "listen",
          "is reachable from other machines; add 'token: ${TURNOUT_TOKEN}' or use 127.0.0.1");
    }
    return new AdminConfig(
        host,
        Integer.parseInt(listen.group(3)),
        tokens.get("token"),
        tokens.get("read_token"),
        tokens.get("outcomes_token"),
        admin.has("tls") ? tls(admin.section("tls")) : null);
  }

  private static Map<String, String> tokens(ConfigSection admin) {
    Map<String, String> tokens = new HashMap<>();
    for (String name : List.of("token", "read_token", "outcomes_token")) {
      String token = admin.value(name, text -> text).orElse(null);
      if (token == null) {
        continue;
      }
      if (token.chars().anyMatch(Character::isISOControl)) {
        throw admin.wrong(name, "has a line break, which no HTTP header can carry; use one line");
      }
      if (tokens.containsValue(token)) {
        throw admin.wrong(
            name, "is the same as another token, so it limits nobody; make a new one");
      }
      tokens.put(name, token);
      if (!tokens.containsKey("token")) {
        throw admin.wrong(
            name, "limits nobody while the rest is open to all; add 'token: ${TURNOUT_TOKEN}'");
      }
    }
    return tokens;
  }

  private static Tls tls(ConfigSection tls) {
    return new Tls(
        null,
        tls.path("cert").orElseThrow(() -> tls.missing("cert", "server.pem")),
        tls.path("key").orElseThrow(() -> tls.missing("key", "server.key")));
  }
}
