package dev.turnout.rows.values;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.config.Tolerance;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares an SQL array, item by item, with another, a JSON array or PostgreSQL's array text. */
final class ArrayItems {
  private static final Pattern LITERAL_ITEM =
      Pattern.compile("\\G(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\",{}]++))(?:,|}$)", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

  private ArrayItems() {}

  static boolean equal(Value legacy, Value shadow, @Nullable Tolerance tolerance) {
    List<Value> one = of(legacy);
    List<Value> other = of(shadow);
    return one != null
        && other != null
        && one.size() == other.size()
        && IntStream.range(0, one.size())
            .allMatch(at -> Equality.equal(one.get(at), other.get(at), tolerance));
  }

  private static @Nullable List<Value> of(Value value) {
    if (value instanceof Value.Array array) {
      return array.items();
    } else if (value instanceof Value.Json json) {
      return of(json.tree(), json.zone());
    } else if (value instanceof Value.Text text) {
      JsonNode document = ValueParser.document(text);
      return document != null && document.isArray() ? of(document, text.zone()) : ofLiteral(text);
    }
    return null;
  }

  private static @Nullable List<Value> of(JsonNode tree, ZoneId zone) {
    return tree.isArray()
        ? tree.valueStream().map(item -> ExactJson.value(item, zone)).toList()
        : null;
  }

  /** Parses a one-dimensional literal, such as <code>{"2026-03-01 10:00:00+00",NULL}</code>. */
  private static @Nullable List<Value> ofLiteral(Value.Text literal) {
    String text = literal.text();
    if (!text.startsWith("{") || !text.endsWith("}")) {
      return null;
    }
    List<Value> items = new ArrayList<>();
    Matcher item = LITERAL_ITEM.matcher(text.substring(1));
    int read = 1;
    while (item.find()) {
      String quoted = item.group(1);
      String spelt = quoted == null ? item.group(2) : ESCAPE.matcher(quoted).replaceAll("$1");
      items.add(
          quoted == null && spelt.equals("NULL")
              ? Value.NULL
              : new Value.Text(spelt, literal.zone()));
      read = 1 + item.end();
    }
    return read == text.length() || text.equals("{}") ? items : null;
  }
}
