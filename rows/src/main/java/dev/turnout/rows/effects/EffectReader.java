package dev.turnout.rows.effects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.Value;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Reads one side's effects of one message, over all its attempts, and drops the repeats. */
final class EffectReader {
  private static final int MAX_VALUES = 50_000;
  private static final int MAX_PATH_CHARS = 8 << 20;

  /** Bounds the earlier effects that each one is compared with, to avoid quadratic time. */
  private static final int MAX_VERSIONS_OF_A_KEY = 16;

  private final EffectRules rules;
  private final ZoneId zone;
  private final Map<String, List<ReportedEffect>> byType = new HashMap<>();
  private final Map<ReportedEffect.Identity, List<ReportedEffect>> byKey = new HashMap<>();
  private int values;
  private long pathChars;

  private EffectReader(EffectRules rules, ZoneId zone) {
    this.rules = rules;
    this.zone = zone;
  }

  static Map<String, List<ReportedEffect>> byType(
      EffectRules rules, List<String> attempts, ZoneId zone) {
    EffectReader reader = new EffectReader(rules, zone);
    for (String json : attempts) {
      JsonNode list = ExactJson.parse(json);
      if (list == null || !list.isArray()) {
        throw ReportedEffect.unreadable();
      }
      list.forEach(reader::add);
    }
    return reader.byType;
  }

  private void add(JsonNode node) {
    JsonNode named = node.path(ReportedEffect.TYPE);
    String type =
        named.isTextual() ? ReportedEffect.cut(named.textValue()) : ReportedEffect.UNTYPED;
    if (rules.ignoresType(type)) {
      return;
    }
    int valuesBefore = values;
    long pathCharsBefore = pathChars;
    NavigableMap<String, Value> fields = new TreeMap<>();
    flatten(type, "", node, fields);

    List<ReportedEffect> sameKey = withSameKey(type, node.path(ReportedEffect.IDEMPOTENCY_KEY));
    ReportedEffect effect = new ReportedEffect(fields, !sameKey.isEmpty());
    if (sameKey.stream().anyMatch(earlier -> rules.haveEqualFields(type, earlier, effect))) {
      // A repeat is not kept, so any number of retries stays within the limits.
      values = valuesBefore;
      pathChars = pathCharsBefore;
      return;
    }
    if (sameKey.size() < MAX_VERSIONS_OF_A_KEY) {
      sameKey.add(effect);
    }
    byType.computeIfAbsent(type, unused -> new ArrayList<>()).add(effect);
  }

  private List<ReportedEffect> withSameKey(String type, JsonNode key) {
    return (key.isTextual() || key.isNumber()) && !key.asText().isEmpty()
        ? byKey.computeIfAbsent(
            new ReportedEffect.Identity(type, key.asText()), id -> new ArrayList<>())
        : new ArrayList<>();
  }

  /** Each path starts with a dot or a bracket, and names that hold either are escaped. */
  private void flatten(String type, String path, JsonNode node, Map<String, Value> fields) {
    if (rules.ignoresField(type, path)) {
      return;
    }
    values += node.isEmpty() ? 1 : 0;
    pathChars += path.length();
    if (values > MAX_VALUES || pathChars > MAX_PATH_CHARS) {
      throw new RowsException(
          "a message's effects are too large; report at most 50,000 values, with short names");
    }
    if (node.isEmpty()) {
      fields.put(path, ExactJson.value(node, zone));
    } else if (node.isArray()) {
      for (int position = 0; position < node.size(); position++) {
        flatten(type, path + "[" + position + "]", node.get(position), fields);
      }
    } else {
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        String name = field.getKey().replace("\\", "\\\\").replace(".", "\\.").replace("[", "\\[");
        flatten(type, path + "." + name, field.getValue(), fields);
      }
    }
  }
}
