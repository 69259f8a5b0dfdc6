package dev.turnout.config.parsing;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.AdminConfig;
import dev.turnout.connections.Tls;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the file's {@code admin} section. */
final class AdminConfigReader {
  private static final Pattern LISTEN =
      Pattern.compile("(?:(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]*)):)?(\\d{1,5})");

  private AdminConfigReader() {}

  static AdminConfig read(ConfigSection admin) {
    Set<String> taken = new HashSet<>();
    String token = token(admin, "token", taken);
    ConfigSection people = admin.section("tokens");
    Map<String, String> named = new HashMap<>();
    people.safeNames().forEach(name -> named.put(name, requireNonNull(token(people, name, taken))));
    for (String limited : List.of("read_token", "outcomes_token")) {
      if (taken.isEmpty() && admin.has(limited)) {
        throw admin.wrong(
            limited, "limits nobody while the rest is open to all; add 'token: ${TURNOUT_TOKEN}'");
      }
    }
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
    if (taken.isEmpty() && !AdminConfig.isLoopback(host)) {
      throw admin.wrong(
          "listen",
          "is reachable from other machines; add 'token: ${TURNOUT_TOKEN}' or use 127.0.0.1");
    }
    return new AdminConfig(
        host,
        Integer.parseInt(listen.group(3)),
        token,
        Map.copyOf(named),
        token(admin, "read_token", taken),
        token(admin, "outcomes_token", taken),
        admin.has("tls") ? tls(admin.section("tls")) : null);
  }

  private static @Nullable String token(ConfigSection section, String name, Set<String> taken) {
    String token = section.value(name, text -> text).orElse(null);
    if (token != null && token.chars().anyMatch(Character::isISOControl)) {
      throw section.wrong(name, "has a line break, which no HTTP header can carry; use one line");
    }
    if (token != null && !taken.add(token)) {
      throw section.wrong(name, "is the same as another token; make a new one");
    }
    return token;
  }

  private static Tls tls(ConfigSection tls) {
    return new Tls(
        null,
        tls.path("cert").orElseThrow(() -> tls.missing("cert", "server.pem")),
        tls.path("key").orElseThrow(() -> tls.missing("key", "server.key")));
  }
}
