package dev.turnout.config.edit;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.Percent;
import dev.turnout.config.parsing.SpellingSuggestions;
import dev.turnout.config.parsing.YamlNodes;
import dev.turnout.config.parsing.YamlText;
import dev.turnout.connections.ConfigException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Sets one route's share or mirror in the file's text, by the positions that the parser gives. */
record ShareEdit(String route, String key, Percent value) {
  private static final List<String> KEYS = List.of("share", "mirror");
  private static final Pattern ALIAS = Pattern.compile("\\s*:\\s*(\\*[^\\s,\\]}]+)");
  private static final Pattern NUMBER_IN_SCALAR =
      Pattern.compile("(?:&\\S+\\s+)?[\"']?([\\d.]+)\\h*%?[\"']?");
  private static final Pattern LINE_END = Pattern.compile("\\r\\n?|\\n|\\z");

  ShareEdit {
    if (!KEYS.contains(key)) {
      throw new IllegalArgumentException(key + " is neither share nor mirror");
    }
  }

  /** The file's new text. */
  String apply(YamlText original) {
    YamlText yaml = withOwnMapping(original);
    Node root = yaml.root();
    Set<String> routes = routes(root).keySet();
    if (!routes.contains(route)) {
      String hint =
          SpellingSuggestions.nearest(route, routes)
              .map(name -> "; did you mean '" + name + "'?")
              .orElse("");
      throw new ConfigException(yaml.file() + ": has no route '" + route + "'" + hint);
    }
    MappingNode mapping = mapping(yaml, route);
    if (key.equals("share")
        && value.buckets() > 0
        && YamlNodes.all(mapping, "candidate").isEmpty()) {
      throw yaml.error(
          YamlText.line(mapping.getStartMark()),
          "routes." + route + " has no candidate; add 'candidate: QUEUE' before raising its share");
    }
    YamlText edited = write(yaml, route, key, value.toString());
    // Routes that inherited the value from this one by a merge get their old value written out.
    Node now = edited.root();
    for (String other : routes) {
      for (String name : KEYS) {
        boolean target = other.equals(route) && name.equals(key);
        String wanted = target ? value.toString() : written(root, other, name);
        if (!target && !written(now, other, name).equals(wanted)) {
          edited = write(edited, other, name, literal(wanted));
          now = edited.root();
        }
      }
    }
    if (!written(now, route, key).replaceFirst("\\h*%$", "").equals(value.toString())) {
      throw cannotEdit(yaml, mapping);
    }
    return edited.text();
  }

  /** Rewrites a route that is only an alias as a merge, so that it can have its own value. */
  private YamlText withOwnMapping(YamlText yaml) {
    NodeTuple entry = routes(yaml.root()).get(route);
    StringBuilder text = new StringBuilder(yaml.text());
    if (entry != null && isAlias(entry)) {
      replace(
          text, entry, "{<<: *" + entry.getValueNode().getAnchor().orElseThrow().getValue() + "}");
    }
    return yaml.withText(text);
  }

  private static Map<String, NodeTuple> routes(Node root) {
    return YamlNodes.entries(YamlNodes.at(root, List.of("routes")));
  }

  private static String written(Node root, String route, String key) {
    return YamlNodes.at(root, List.of("routes", route, key)) instanceof ScalarNode scalar
        ? YamlNodes.text(scalar)
        : "0";
  }

  private static MappingNode mapping(YamlText yaml, String route) {
    NodeTuple entry = requireNonNull(routes(yaml.root()).get(route));
    if (entry.getValueNode() instanceof MappingNode mapping
        && !mapping.getValue().isEmpty()
        && !isAlias(entry)) {
      return mapping;
    }
    throw cannotEdit(yaml, entry.getKeyNode());
  }

  private static ConfigException cannotEdit(YamlText yaml, Node at) {
    return yaml.error(
        YamlText.line(at.getStartMark()),
        "this route's layout cannot be edited safely; change the value by hand");
  }

  /** Replaces aliases of this key's value with the old value, so that only this key changes. */
  private static YamlText withoutAliases(YamlText yaml, String route, String key) {
    StringBuilder text = new StringBuilder(yaml.text());
    for (NodeTuple entry : YamlNodes.own(mapping(yaml, route), key)) {
      if (!isAlias(entry)
          && entry.getValueNode() instanceof ScalarNode scalar
          && scalar.getAnchor().isPresent()) {
        String old = YamlNodes.text(scalar);
        List<AliasEvent> aliases = yaml.aliasesOf(scalar);
        Collections.reverse(aliases);
        for (AliasEvent alias : aliases) {
          text.replace(at(text, alias.getStartMark()), at(text, alias.getEndMark()), literal(old));
        }
        break;
      }
    }
    return yaml.withText(text);
  }

  private static String literal(String value) {
    return value.matches("[\\d.]+%?") ? value : "'" + value.replace("'", "''") + "'";
  }

  private static YamlText write(YamlText original, String route, String key, String value) {
    YamlText yaml = withoutAliases(original, route, key);
    MappingNode mapping = mapping(yaml, route);
    StringBuilder text = new StringBuilder(yaml.text());
    List<NodeTuple> entries = YamlNodes.own(mapping, key);
    if (entries.isEmpty()) {
      insert(text, mapping, key + ": " + value);
    }
    for (int last = entries.size() - 1; last >= 0; last--) {
      if (!replace(text, entries.get(last), value)) {
        throw cannotEdit(yaml, entries.get(last).getKeyNode());
      }
    }
    return yaml.withText(text);
  }

  private static boolean replace(StringBuilder text, NodeTuple entry, String value) {
    if (isAlias(entry)) {
      Matcher alias = ALIAS.matcher(text);
      if (!alias.region(at(text, entry.getKeyNode().getEndMark()), text.length()).lookingAt()) {
        return false;
      }
      text.replace(alias.start(1), alias.end(1), value);
      return true;
    }
    if (!(entry.getValueNode() instanceof ScalarNode scalar)) {
      return false;
    }
    int start = at(text, scalar.getStartMark());
    int end = at(text, scalar.getEndMark());
    Matcher number = NUMBER_IN_SCALAR.matcher(text).region(start, end);
    if (number.matches() && value.matches("[\\d.]+")) {
      text.replace(number.start(1), number.end(1), value);
    } else {
      String anchor = scalar.getAnchor().map(name -> "&" + name.getValue() + " ").orElse("");
      int trimmed = start + text.substring(start, end).stripTrailing().length();
      text.replace(start, trimmed, (start == end ? " " : "") + anchor + value);
    }
    return true;
  }

  private static void insert(StringBuilder text, MappingNode mapping, String entry) {
    Optional<Mark> firstKey = mapping.getValue().get(0).getKeyNode().getStartMark();
    Node last = null;
    for (NodeTuple candidate : mapping.getValue()) {
      if (candidate.getValueNode() instanceof ScalarNode scalar
          && !isAlias(candidate)
          && !YamlNodes.isNull(scalar)
          && YamlText.line(scalar.getEndMark())
              == YamlText.line(candidate.getKeyNode().getStartMark())) {
        last = scalar;
      }
    }
    boolean flow = mapping.getFlowStyle() == FlowStyle.FLOW;
    String newline = text.indexOf("\r\n") >= 0 ? "\r\n" : text.indexOf("\n") >= 0 ? "\n" : "\r";
    String separator = flow ? ", " : newline + " ".repeat(firstKey.orElseThrow().getColumn());
    if (last == null) {
      text.insert(at(text, firstKey), entry + separator);
      return;
    }
    int end = at(text, last.getEndMark());
    Matcher lineEnd = LINE_END.matcher(text);
    text.insert(!flow && lineEnd.find(end) ? lineEnd.start() : end, separator + entry);
  }

  /** An alias resolves to the anchored node, which comes earlier in the file than its key. */
  private static boolean isAlias(NodeTuple entry) {
    return YamlText.index(entry.getValueNode().getStartMark())
        < YamlText.index(entry.getKeyNode().getStartMark());
  }

  private static int at(StringBuilder text, Optional<Mark> mark) {
    return text.offsetByCodePoints(0, YamlText.index(mark));
  }
}
