package dev.turnout.config.parsing;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Looks up values in YAML nodes, following merges. It validates nothing. */
public final class YamlNodes {
  static final String MERGE = "<<";

  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  /**
   * No-break and zero-width spaces: they come with pasted text, and YAML takes them for letters.
   */
  private static final String INVISIBLE = "[\\u00A0\\u202F\\u200B\\u2060\\uFEFF]";

  private static final Pattern INVISIBLE_ENDS =
      Pattern.compile(
          "^(?: |" + INVISIBLE + ")++|(?<! |" + INVISIBLE + ")(?: |" + INVISIBLE + ")++$");

  private YamlNodes() {}

  /** A mapping's entries by name, its own before those that it merges with {@code <<}. */
  public static Map<String, NodeTuple> entries(@Nullable Node node) {
    Map<String, NodeTuple> entries = new LinkedHashMap<>();
    for (MappingNode mapping : merged(node)) {
      mapping.getValue().forEach(entry -> entries.putIfAbsent(name(entry), entry));
    }
    entries.remove(MERGE);
    return entries;
  }

  /** The mapping and all that it merges, in order of precedence. */
  static Set<MappingNode> merged(@Nullable Node node) {
    Set<MappingNode> found = new LinkedHashSet<>();
    collect(node, found);
    return found;
  }

  private static void collect(@Nullable Node node, Set<MappingNode> found) {
    if (node instanceof MappingNode mapping && found.add(mapping)) {
      for (NodeTuple entry : mapping.getValue()) {
        if (name(entry).equals(MERGE)) {
          items(entry.getValueNode()).forEach(merged -> collect(merged, found));
        }
      }
    }
  }

  /** A list's items, or the node alone. */
  static List<Node> items(Node node) {
    return node instanceof SequenceNode list ? list.getValue() : List.of(node);
  }

  public static @Nullable Node at(Node root, List<String> path) {
    Node node = root;
    for (String name : path) {
      NodeTuple entry = entries(node).get(name);
      if (entry == null) {
        return null;
      }
      node = entry.getValueNode();
    }
    return node;
  }

  /** Every value written under the name. Only a file with duplicate keys has more than one. */
  public static List<Node> all(Node node, String name) {
    for (MappingNode mapping : merged(node)) {
      List<Node> values = own(mapping, name).stream().map(NodeTuple::getValueNode).toList();
      if (!values.isEmpty()) {
        return values;
      }
    }
    return List.of();
  }

  public static List<NodeTuple> own(MappingNode mapping, String name) {
    return mapping.getValue().stream().filter(entry -> name(entry).equals(name)).toList();
  }

  static String name(NodeTuple entry) {
    return entry.getKeyNode() instanceof ScalarNode key ? text(key) : "";
  }

  /** The scalar's text as the user sees it, with variables not yet expanded. */
  public static String text(ScalarNode scalar) {
    String text = EnvironmentVariables.unshield(scalar.getValue());
    return scalar.isPlain() ? INVISIBLE_ENDS.matcher(text).replaceAll("") : text;
  }

  public static boolean isNull(Node node) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && NULLS.contains(text(scalar));
  }
}
