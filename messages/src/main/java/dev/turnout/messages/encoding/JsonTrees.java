package dev.turnout.messages.encoding;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.function.UnaryOperator;

/** Edits JSON as a tree, and keeps every digit of its numbers. */
public final class JsonTrees {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private JsonTrees() {}

  public static JsonNode read(byte[] json) {
    try {
      return MAPPER.readTree(json);
    } catch (IOException | NumberFormatException e) {
      throw UnreadableException.malformed();
    }
  }

  /** Returns the same array if nothing changes, or if the JSON is past one of Jackson's limits. */
  static byte[] edit(byte[] json, UnaryOperator<JsonNode> change) {
    try {
      JsonNode before = read(json);
      JsonNode after = change.apply(before.deepCopy());
      return after.equals(before) ? json : MAPPER.writeValueAsBytes(after);
    } catch (IOException | UnreadableException e) {
      return json;
    }
  }
}
