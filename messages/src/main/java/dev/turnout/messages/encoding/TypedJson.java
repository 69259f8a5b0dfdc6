package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Undoes the objects in which Kombu and Active Job wrap a value that JSON has no type for. */
public final class TypedJson {
  private static final Pattern UUID_HEX =
      Pattern.compile(
          "(\\p{XDigit}{8})(\\p{XDigit}{4})(\\p{XDigit}{4})(\\p{XDigit}{4})(\\p{XDigit}{12})");
  private static final Pattern GLOBAL_ID = Pattern.compile("gid://[^/?]+/[^/?]+/([^?]+)(\\?.*)?");
  private static final List<String> HASH_MARKS =
      List.of("_aj_symbol_keys", "_aj_ruby2_keywords", "_aj_hash_with_indifferent_access");

  private static final List<String> KOMBU_TYPES =
      List.of("uuid", "decimal", "datetime", "date", "time", "bytes", "base64");

  private TypedJson() {}

  /**
   * The JSON with each such object replaced by its value. The same array if it has none.
   *
   * @param ownTypes whether any {@code __type__} counts as one that was registered with Kombu
   */
  public static byte[] plain(byte[] json, boolean ownTypes) {
    String text = new String(json, ISO_8859_1);
    return text.contains("\"__type__\"") || text.contains("\"_aj_")
        ? JsonTrees.edit(json, root -> plain(root, ownTypes))
        : json;
  }

  private static JsonNode plain(JsonNode node, boolean ownTypes) {
    if (node instanceof ArrayNode list) {
      for (int i = 0; i < list.size(); i++) {
        list.set(i, plain(list.get(i), ownTypes));
      }
    } else if (node instanceof ObjectNode object) {
      object.remove(HASH_MARKS);
      object.properties().forEach(member -> member.setValue(plain(member.getValue(), ownTypes)));
      return valueOf(object, ownTypes);
    }
    return node;
  }

  private static JsonNode valueOf(ObjectNode object, boolean ownTypes) {
    if (object.size() == 2 && object.has("__type__") && object.has("__value__")) {
      String type = object.get("__type__").asText();
      return ownTypes || KOMBU_TYPES.contains(type)
          ? ofKombu(type, object.get("__value__"))
          : object;
    }
    if (object.size() == 1 && object.has("_aj_globalid")) {
      return ofGlobalId(object, object.get("_aj_globalid").asText());
    }
    // An application's own serializer may need its other members too.
    boolean builtIn = object.path("_aj_serialized").asText().startsWith("ActiveJob::Serializers::");
    return builtIn && object.has("value") ? object.get("value") : object;
  }

  private static JsonNode ofKombu(String type, JsonNode value) {
    if (type.equals("base64")) {
      // These bytes are not UTF-8, so they stay an object that nothing can take for text.
      return JsonNodeFactory.instance.objectNode().set("base64", value);
    }
    Matcher uuid = UUID_HEX.matcher(type.equals("uuid") ? value.path("hex").asText() : "");
    return uuid.matches() ? TextNode.valueOf(uuid.replaceFirst("$1-$2-$3-$4-$5")) : value;
  }

  private static JsonNode ofGlobalId(ObjectNode object, String uri) {
    Matcher parts = GLOBAL_ID.matcher(uri);
    try {
      return parts.matches() ? TextNode.valueOf(URLDecoder.decode(parts.group(1), UTF_8)) : object;
    } catch (IllegalArgumentException badEscape) {
      return object;
    }
  }
}
