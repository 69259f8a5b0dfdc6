package dev.turnout.config.parsing;

import static java.util.Objects.requireNonNull;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Options;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One YAML mapping of the file. It tracks which keys were read, and rejects the rest. */
final class ConfigSection implements Options {
  /** Text of this shape cannot be a URL with a password, so errors may quote it. */
  private static final Pattern HARMLESS = Pattern.compile("[\\p{L}\\p{N}_ .,%\\\\${}+-]{1,80}");

  private static final Pattern SAFE_NAME =
      Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]{0,79}");

  private static final Set<String> SECRETS =
      Set.of("token", "secret", "url", "webhook", "broker", "database", "sandbox", "store");

  private final YamlText yaml;
  private final Map<String, String> environment;
  private final String path;
  private final int line;
  private final boolean flow;
  private final Map<String, NodeTuple> entries;
  private final Set<String> asked = new LinkedHashSet<>();
  private final Map<String, ConfigSection> children = new LinkedHashMap<>();

  static ConfigSection root(YamlText yaml, Map<String, String> environment) {
    yaml.checkSpaces();
    MappingNode root = yaml.root();
    ConfigSection section =
        new ConfigSection(yaml, environment, "", YamlText.line(root.getStartMark()), root);
    // As in Compose files, x- keys hold anchors for the rest of the file to use.
    section.entries.keySet().removeIf(name -> name.startsWith("x-"));
    return section;
  }

  private ConfigSection(
      YamlText yaml, Map<String, String> environment, String path, int line, @Nullable Node node) {
    this.yaml = yaml;
    this.environment = environment;
    this.path = path;
    this.line = line;
    this.flow = node instanceof MappingNode mapping && mapping.getFlowStyle() == FlowStyle.FLOW;
    this.entries = YamlNodes.entries(node);
    YamlNodes.merged(node).forEach(this::rejectDuplicates);
  }

  @Override
  public Optional<String> text(String name) {
    return node(name).map(node -> scalar(name, node));
  }

  @Override
  public <T> Optional<T> value(String name, Function<String, T> parser) {
    return node(name).map(node -> parse(name, node, parser));
  }

  /** Text that must be there. The example goes into the error. */
  String required(String name, String example) {
    return text(name).orElseThrow(() -> missing(name, example));
  }

  /** A list, or one value that stands for a list of one. */
  <T> Optional<List<T>> list(String name, Function<String, T> parser) {
    return node(name)
        .map(
            node -> YamlNodes.items(node).stream().map(item -> parse(name, item, parser)).toList());
  }

  /** A set of names. Rejects commas without brackets, which YAML would read as one name. */
  Optional<Set<String>> set(String name) {
    Optional<List<String>> items = list(name, item -> item);
    if (node(name).orElse(null) instanceof ScalarNode one
        && one.isPlain()
        && scalar(name, one).contains(",")) {
      throw wrong(name, "has a comma; write a list in brackets, like [a, b]");
    }
    return items.map(list -> Collections.unmodifiableSet(new LinkedHashSet<>(list)));
  }

  /** A mapping whose names the user chooses. */
  <T> Map<String, T> map(String name, Function<String, T> parser) {
    ConfigSection section = section(name);
    Map<String, T> map = new LinkedHashMap<>();
    section.names().forEach(key -> map.put(key, section.value(key, parser).orElseThrow()));
    return Collections.unmodifiableMap(map);
  }

  ZoneId zone() {
    return value("zone", ConfigValues::zone).orElse(ZoneId.of("UTC"));
  }

  boolean has(String name) {
    return node(name).isPresent();
  }

  @Override
  public boolean isSection(String name) {
    return node(name).orElse(null) instanceof MappingNode;
  }

  @Override
  public ConfigSection section(String name) {
    Node node = node(name).orElse(null);
    if (node != null && !(node instanceof MappingNode) && !YamlNodes.isNull(node)) {
      throw wrong(name, "must be a mapping; write 'name: value' lines, indented under it");
    }
    return children.computeIfAbsent(
        name, unused -> new ConfigSection(yaml, environment, place(name), line(name), node));
  }

  @Override
  public List<String> names() {
    asked.addAll(entries.keySet());
    return List.copyOf(entries.keySet());
  }

  /** The keys, checked to be safe in URLs, file names and metric labels. */
  List<String> safeNames() {
    for (String name : names()) {
      if (!SAFE_NAME.matcher(name).matches()) {
        throw wrong(name, "is not a usable name; use up to 80 letters, digits, '_', '-' and '.'");
      }
    }
    return names();
  }

  @Override
  public Path folder() {
    return requireNonNull(yaml.file().toAbsolutePath().getParent()).normalize();
  }

  @Override
  public ConfigException wrong(String name, String problemAndFix) {
    asked.add(name);
    return yaml.error(line(name), place(name) + " " + problemAndFix);
  }

  ConfigException missing(String name, String example) {
    return wrong(name, "is missing; add it, like '" + name + ": " + example + "'");
  }

  /** The name's dotted path and line, for errors that involve two places. */
  String locate(String name) {
    return place(name) + " (line " + line(name) + ")";
  }

  /** Fails on any key that was never read. Call it when everything has been read. */
  void rejectUnknown() {
    for (String name : entries.keySet()) {
      if (!asked.contains(name)) {
        throw unknown(name, SpellingSuggestions.nearest(name, asked).orElse(null));
      }
    }
    children.values().forEach(ConfigSection::rejectUnknown);
  }

  /** Call when reading failed part way, to report a misspelt key instead of a missing one. */
  void rejectMisspelt() {
    for (String name : entries.keySet()) {
      if (!asked.contains(name)) {
        for (String wanted : asked) {
          if (!entries.containsKey(wanted) && SpellingSuggestions.isTypo(name, wanted)) {
            throw unknown(name, wanted);
          }
        }
      }
    }
    children.values().forEach(ConfigSection::rejectMisspelt);
  }

  private ConfigException unknown(String name, @Nullable String nearest) {
    // In braces, a comma splits an unquoted value, and the rest of a password reads as a key.
    boolean splitValue = flow && YamlNodes.isNull(requireNonNull(entries.get(name)).getValueNode());
    String where = path.isEmpty() ? "" : " in " + path;
    if (splitValue || !HARMLESS.matcher(name).matches()) {
      return yaml.error(
          line(name),
          "an entry"
              + where
              + " is not 'name: value'; put a space after the colon, and quote values with commas");
    }
    return yaml.error(
        line(name),
        "unknown key '"
            + name
            + "'"
            + where
            + (nearest == null ? "; remove it" : "; did you mean '" + nearest + "'?")
            + (nearest == null || SpellingSuggestions.isTypo(name, nearest)
                ? ""
                : " Valid here: " + String.join(", ", new TreeSet<>(asked))));
  }

  private void rejectDuplicates(MappingNode mapping) {
    Map<String, Integer> seen = new HashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      String name = YamlNodes.name(entry);
      int at = YamlText.line(entry.getKeyNode().getStartMark());
      if (name.isBlank()) {
        throw yaml.error(at, "a key is not a name; write 'name: value', and quote values with {}");
      }
      if (name.equals(YamlNodes.MERGE)
          && !YamlNodes.items(entry.getValueNode()).stream()
              .allMatch(MappingNode.class::isInstance)) {
        throw yaml.error(at, "'<<' merges mappings only; write '<<: *anchor'");
      }
      Integer first = seen.putIfAbsent(name, at);
      if (first != null) {
        throw yaml.error(
            at, place(name) + " is a duplicate of the key on line " + first + "; keep one of them");
      }
    }
  }

  private Optional<Node> node(String name) {
    asked.add(name);
    return Optional.ofNullable(entries.get(name)).map(NodeTuple::getValueNode);
  }

  private String scalar(String name, Node node) {
    if (!(node instanceof ScalarNode scalar)) {
      throw wrong(name, "must be a single value, not a list or a mapping");
    }
    if (!scalar.isResolved() && !scalar.getTag().equals(Tag.STR)) {
      throw wrong(name, "has a YAML tag; put a value that starts with '!' in quotes");
    }
    if (YamlNodes.isNull(node)) {
      throw wrong(name, "has no value; give it one or remove the key");
    }
    if (scalar.isPlain() && scalar.getValue().matches("[“”‘’„].*")) {
      throw wrong(name, "starts with a curly quote, which YAML keeps as text; use \" or '");
    }
    String value;
    try {
      value = EnvironmentVariables.expand(YamlNodes.text(scalar), environment);
    } catch (IllegalArgumentException e) {
      throw wrong(name, String.valueOf(e.getMessage()));
    }
    if (value.isBlank()) {
      throw wrong(name, "is empty; give it a value or remove the key");
    }
    return value;
  }

  private <T> T parse(String name, Node node, Function<String, T> parser) {
    String value = scalar(name, node);
    try {
      return parser.apply(value.strip());
    } catch (InvalidPathException e) {
      throw wrong(name, "is not a path that this system allows; remove special characters");
    } catch (IllegalArgumentException e) {
      String written = YamlNodes.text((ScalarNode) node);
      boolean show = !SECRETS.contains(name) && HARMLESS.matcher(written).matches();
      throw wrong(name, (show ? "'" + written + "' " : "") + e.getMessage());
    }
  }

  private String place(String name) {
    return (path.isEmpty() ? "" : path + ".") + (name.contains("@") ? "(a key)" : name);
  }

  private int line(String name) {
    NodeTuple entry = entries.get(name);
    return entry == null ? line : YamlText.line(entry.getKeyNode().getStartMark());
  }
}
