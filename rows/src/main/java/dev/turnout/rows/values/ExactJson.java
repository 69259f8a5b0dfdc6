package dev.turnout.rows.values;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses and writes JSON strictly, keeping numbers exact. */
public final class ExactJson {
  /** A larger tree would not fit in memory, so a longer document is compared as text. */
  private static final int MAX_TOKENS = 500_000;

  // With duplicate names or trailing text, a lenient parser would drop what may differ.
  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  // Python writes NaN and Infinity.
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxTokenCount(MAX_TOKENS).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ExactJson() {}

  /** Null when the text is not exactly one JSON value, or is too large. */
  public static @Nullable JsonNode parse(String text) {
    try {
      JsonNode tree = MAPPER.readTree(text);
      return tree.isMissingNode() ? null : tree;
    } catch (JsonProcessingException | NumberFormatException notJson) {
      return null;
    }
  }

  /** Streams the text, as strictly as {@link #parse} reads it. */
  public static JsonParser parser(String text) throws IOException {
    return MAPPER.createParser(text);
  }

  public static byte[] bytes(JsonNode tree) {
    try {
      return MAPPER.writeValueAsBytes(tree);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A field that a consumer reported, as the value that a column would hold. */
  public static Value value(JsonNode node, ZoneId zone) {
    if (node.isNull()) {
      return Value.NULL;
    } else if (node.isBoolean()) {
      return new Value.Bool(node.booleanValue());
    } else if (node.isTextual() || node.isDouble()) {
      return new Value.Text(node.asText(), zone);
    } else if (isExact(node)) {
      return new Value.Num(node.decimalValue());
    }
    return new Value.Json(node, zone);
  }

  /** Equal for two trees exactly when they differ at most in the order of names and number form. */
  static String canonical(JsonNode node) {
    StringBuilder text = new StringBuilder();
    write(node, text);
    return text.toString();
  }

  /** Uses loops, since streams would overflow the stack at the depth that the parser allows. */
  private static void write(JsonNode node, StringBuilder text) {
    if (node.isObject()) {
      text.append('{');
      for (Map.Entry<String, JsonNode> field :
          node.propertyStream().sorted(Map.Entry.comparingByKey()).toList()) {
        write(field.getValue(), text.append(TextNode.valueOf(field.getKey())).append(':'));
        text.append(',');
      }
      close(text, '}');
    } else if (node.isArray()) {
      text.append('[');
      for (JsonNode item : node) {
        write(item, text);
        text.append(',');
      }
      close(text, ']');
    } else {
      text.append(isExact(node) ? node.decimalValue().stripTrailingZeros() : node);
    }
  }

  private static void close(StringBuilder text, char bracket) {
    if (text.charAt(text.length() - 1) == ',') {
      text.setLength(text.length() - 1);
    }
    text.append(bracket);
  }

  /** Only NaN and the infinities are read as doubles. */
  private static boolean isExact(JsonNode node) {
    return node.isNumber() && !node.isDouble() && ValueParser.hasSafeScale(node.decimalValue());
  }
}
