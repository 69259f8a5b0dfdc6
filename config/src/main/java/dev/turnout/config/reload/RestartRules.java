package dev.turnout.config.reload;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.config.parsing.YamlNodes;
import dev.turnout.config.parsing.YamlText;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;

/** Refuses edits that a running process cannot apply, or that look like a truncated file. */
record RestartRules(YamlText yaml, Node before, Node after) {
  /** Keys whose absence sends more to the candidate, or guards it less. */
  private static final List<String> SAFETY_KEYS =
      List.of("jobs", "pin", "job_shares", "abort", "plan");

  void check(Config running, Config next) {
    same(running, next, config -> config.store().keys(), List.of("store_key"));
    same(running, next, Config::store, List.of("store"));
    same(running, next, Config::admin, List.of("admin"));
    running
        .routes()
        .forEach(
            (name, route) -> {
              RouteConfig edited = next.routes().get(name);
              if (edited == null) {
                throw refusal("removing", List.of("routes", name));
              }
              check(route, edited);
            });
  }

  private void check(RouteConfig route, RouteConfig edited) {
    Map<String, Function<RouteConfig, @Nullable Object>> fixed = new LinkedHashMap<>();
    fixed.put("source", r -> r.topology().source());
    for (Side side : Side.values()) {
      fixed.put(
          side.label(),
          r ->
              Arrays.asList(
                  r.topology().queue(side),
                  r.topology().dlqs().get(side),
                  r.sides().getOrDefault(side, SideConfig.NO_EVIDENCE).withEndpoint(null)));
      if (route.endpoint(side) != null && edited.endpoint(side) == null) {
        throw refusal("removing", List.of("routes", route.name(), side.label(), "url"));
      }
    }
    fixed.put("format", r -> r.layout().format());
    fixed.put("key", r -> List.of(r.layout().key(), r.layout().keyByType()));
    fixed.put("id", r -> r.layout().id());
    fixed.put("type", r -> r.layout().type());
    fixed.put("schema_registry", r -> r.layout().schemas());
    fixed.put("salt", r -> r.split().salt());
    fixed.put("ordered", RouteConfig::ordered);
    fixed.put("hash", RouteConfig::hash);
    fixed.put("broker", r -> List.of(r.url(), r.broker()));
    fixed.forEach((key, part) -> same(route, edited, part, List.of("routes", route.name(), key)));
    for (String key : SAFETY_KEYS) {
      List<String> path = List.of("routes", route.name(), key);
      if (written(before, path) && !written(after, path)) {
        throw refusal("removing", path);
      }
    }
  }

  private static boolean written(Node root, List<String> path) {
    Node node = YamlNodes.at(root, path);
    return node != null && !YamlNodes.isNull(node);
  }

  private <T> void same(T running, T next, Function<T, @Nullable Object> part, List<String> path) {
    if (!Objects.equals(part.apply(running), part.apply(next))) {
      throw refusal("changing", path);
    }
  }

  private ConfigException refusal(String doing, List<String> path) {
    int line = 1;
    for (int depth = 0; depth < path.size(); depth++) {
      NodeTuple entry =
          YamlNodes.entries(YamlNodes.at(after, path.subList(0, depth))).get(path.get(depth));
      if (entry != null) {
        line = YamlText.line(entry.getKeyNode().getStartMark());
      }
    }
    boolean broker = doing.equals("changing") && path.get(path.size() - 1).equals("broker");
    return yaml.error(
        line,
        doing
            + " "
            + String.join(".", path)
            + (broker ? " or its settings" : "")
            + " needs a restart; undo the edit, or restart Turnout to apply it");
  }
}
