package dev.turnout.config.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.TestConfigs;
import dev.turnout.config.parsing.YamlText;
import dev.turnout.connections.ConfigException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What must hold for any file at all. Jazzer can drive it too, as its target class. */
public final class AnyText {
  private static final Percent SHARE = Percent.parse("2.5");

  private AnyText() {}

  /** It loads or is refused. If it loads, its share can be edited, and nothing else changes. */
  public static void fuzzerTestOneInput(byte[] bytes) {
    Config before = load(bytes);
    byte[] edited;
    try {
      YamlText yaml = YamlText.of(Path.of("turnout.yaml"), bytes);
      edited = new ShareEdit("orders", "share", SHARE).apply(yaml).getBytes(UTF_8);
    } catch (ConfigException refused) {
      RouteConfig route = before == null ? null : before.routes().get("orders");
      if (route != null && route.topology().candidate() != null) {
        throw new AssertionError("A good file cannot be edited", refused);
      }
      return;
    }
    if (before != null) {
      Map<String, RouteConfig> routes = new HashMap<>(before.routes());
      routes.compute("orders", (name, route) -> route.withSplit(route.split().withShare(SHARE)));
      Config wanted =
          new Config(
              before.file(),
              before.store(),
              before.retention(),
              before.admin(),
              before.reports(),
              routes);
      if (!wanted.equals(load(edited))) {
        throw new AssertionError("The edit changed more:\n" + new String(edited, UTF_8));
      }
    }
  }

  private static Config load(byte[] bytes) {
    try {
      return TestConfigs.load(bytes, Map.of("N", "7"));
    } catch (ConfigException refused) {
      return null;
    }
  }
}
