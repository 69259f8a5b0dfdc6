package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.messages.encoding.EncodedValue.Kind;
import java.util.List;

/**
 * Follows a path where a plain look-up stops: into a string that holds a document, through a name
 * that has dots in it, and to the value of an object that only wraps one.
 */
public final class DeepPath {
  private DeepPath() {}

  /** Throws {@link UnreadableException}. */
  public static EncodedValue find(EncodedValue value, List<String> steps) {
    if (steps.isEmpty()) {
      return value.unwrapped();
    }
    if (value.kind() == Kind.STRING) {
      return find(documentIn(value.bytes()), steps);
    }
    EncodedValue found = amongMembers(value, steps);
    return found.kind() == Kind.MISSING && value.get("__value__").kind() != Kind.MISSING
        ? amongMembers(value.unwrapped(), steps)
        : found;
  }

  private static EncodedValue amongMembers(EncodedValue value, List<String> steps) {
    for (int taken = 1; taken <= steps.size(); taken++) {
      EncodedValue member = value.get(String.join(".", steps.subList(0, taken)));
      EncodedValue found =
          member.kind() == Kind.MISSING ? member : find(member, steps.subList(taken, steps.size()));
      if (found.kind() != Kind.MISSING) {
        return found;
      }
    }
    return EncodedValue.MISSING;
  }

  /** The JSON or serialized PHP that the text holds, or else {@link EncodedValue#MISSING}. */
  public static EncodedValue documentIn(byte[] text) {
    try {
      return ByteArrays.startsWith(text, 0, "a:") || ByteArrays.startsWith(text, 0, "O:")
          ? PhpValue.read(text)
          : JsonValue.read(BodyDecoder.json(text), JsonSelection.NOTHING);
    } catch (UnreadableException onlyText) {
      return EncodedValue.MISSING;
    }
  }

  /** The JSON with each string that the path leads into replaced by the document that it holds. */
  public static byte[] opened(byte[] json, List<String> steps) {
    return JsonTrees.edit(json, root -> opened(root, steps));
  }

  private static JsonNode opened(JsonNode node, List<String> steps) {
    if (steps.isEmpty()) {
      return node;
    }
    if (node.isTextual()) {
      EncodedValue document = documentIn(node.textValue().getBytes(UTF_8));
      return find(document, steps).kind() == Kind.MISSING
          ? node
          : opened(JsonTrees.read(document.toPlainJson()), steps);
    }
    Integer index = Scalars.count(steps.get(0), 0);
    if (node instanceof ArrayNode list && index != null && list.has(index)) {
      list.set(index, opened(list.get(index), steps.subList(1, steps.size())));
    }
    for (int taken = 1; node instanceof ObjectNode object && taken <= steps.size(); taken++) {
      String name = String.join(".", steps.subList(0, taken));
      if (object.has(name)) {
        object.set(name, opened(object.get(name), steps.subList(taken, steps.size())));
      }
    }
    return node;
  }
}
