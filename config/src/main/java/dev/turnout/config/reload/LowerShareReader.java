package dev.turnout.config.reload;

import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.config.parsing.EnvironmentVariables;
import dev.turnout.config.parsing.YamlNodes;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Takes the lower shares from a file that is otherwise unusable: a rollback must always work. */
record LowerShareReader(Map<String, String> environment) {
  /**
   * @param loaded the new file if it is valid but needs a restart; an absent share is then 0
   */
  Config apply(Config running, Node root, @Nullable Config loaded) {
    Map<String, RouteConfig> routes = new LinkedHashMap<>(running.routes());
    for (Node section : YamlNodes.all(root, "routes")) {
      routes.replaceAll(
          (name, route) -> {
            Split split = route.split();
            for (Node written : YamlNodes.all(section, name)) {
              split = lower(split, written);
            }
            RouteConfig valid = loaded == null ? null : loaded.routes().get(name);
            return route.withSplit(
                valid == null ? split : split.withShare(split.share().min(valid.split().share())));
          });
    }
    return new Config(
        running.file(),
        running.store(),
        running.retention(),
        running.admin(),
        running.reports(),
        Collections.unmodifiableMap(routes));
  }

  private Split lower(Split split, Node route) {
    Map<String, Percent> jobShares = new LinkedHashMap<>(split.jobShares());
    for (Node types : YamlNodes.all(route, "job_shares")) {
      for (String type : YamlNodes.entries(types).keySet()) {
        lowest(types, type).ifPresent(share -> jobShares.merge(type, share, Percent::min));
      }
    }
    return new Split(
        lowest(route, "share").orElse(Percent.ALL).min(split.share()),
        split.mirror(),
        split.salt(),
        split.jobs(),
        Collections.unmodifiableMap(jobShares),
        split.pin(),
        split.unpin());
  }

  private Optional<Percent> lowest(Node mapping, String name) {
    return YamlNodes.all(mapping, name).stream()
        .flatMap(node -> percent(node).stream())
        .min(Comparator.naturalOrder());
  }

  private Optional<Percent> percent(Node node) {
    try {
      return node instanceof ScalarNode scalar
          ? Optional.of(
              Percent.parse(EnvironmentVariables.expand(YamlNodes.text(scalar), environment)))
          : Optional.empty();
    } catch (IllegalArgumentException notAShare) {
      return Optional.empty();
    }
  }
}
