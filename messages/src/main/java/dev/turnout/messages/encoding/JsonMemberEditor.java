package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.UnaryOperator;

/** Edits the top-level members of a JSON object, and keeps every other byte. */
public final class JsonMemberEditor {
  private static final JsonFactory JSON = new JsonFactory();

  private JsonMemberEditor() {}

  /**
   * Replaces a member's value, where that is a whole number or a string.
   *
   * @param edit from the value's JSON to the JSON that takes its place
   */
  public static byte[] replace(byte[] object, String member, UnaryOperator<String> edit) {
    ByteArrayOutputStream edited = new ByteArrayOutputStream(object.length);
    int copied = 0;
    try (JsonParser json = JSON.createParser(object)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw UnreadableException.malformed();
      }
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        JsonToken value = json.nextToken();
        boolean number = value == JsonToken.VALUE_NUMBER_INT;
        if (name.equals(member) && (number || value == JsonToken.VALUE_STRING)) {
          int from = (int) json.currentTokenLocation().getByteOffset();
          if (from < 0) {
            throw UnreadableException.malformed();
          }
          int length = json.getTextLength();
          int to = number ? from + length : (int) json.currentLocation().getByteOffset();
          edited.write(object, copied, from - copied);
          edited.writeBytes(edit.apply(new String(object, from, to - from, UTF_8)).getBytes(UTF_8));
          copied = to;
        }
        json.skipChildren();
      }
    } catch (IOException e) {
      throw UnreadableException.malformed();
    }
    edited.write(object, copied, object.length - copied);
    return edited.toByteArray();
  }
}
