package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.encoding.ByteArrays;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.UnreadableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes the JSON in which Symfony wraps a body and headers on Redis and Beanstalkd. */
public final class SymfonyWrapper {
  private static final JsonFactory JSON = new JsonFactory();

  private SymfonyWrapper() {}

  /** Returns the wrapped message, or null when the bytes are not this wrapper. */
  static @Nullable Message open(byte[] wrapped) {
    try (JsonParser json = parser(wrapped)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        return null;
      }
      String body = null;
      Map<String, String> headers = null;
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        JsonToken value = json.nextToken();
        if (name.equals("body") && value == JsonToken.VALUE_STRING) {
          body = json.getText();
        } else if (name.equals("headers") && value.isStructStart()) {
          headers = headers(json);
        }
        json.skipChildren();
      }
      return body == null || headers == null
          ? null
          : new PlainMessage(body.getBytes(UTF_8), headers, Map.of());
    } catch (IOException | UnreadableException e) {
      return null;
    }
  }

  private static JsonParser parser(byte[] wrapped) throws IOException {
    return JSON.createParser(
        ByteArrays.startsWith(wrapped, 0, "s:") ? PhpValue.read(wrapped).bytes() : wrapped);
  }

  /** PHP writes an empty map of headers as an empty array. */
  private static Map<String, String> headers(JsonParser json) throws IOException {
    Map<String, String> headers = new LinkedHashMap<>();
    if (json.isExpectedStartObjectToken()) {
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        headers.put(name, json.getValueAsString(""));
        json.skipChildren();
      }
    }
    return headers;
  }

  /** Wraps the message so that a worker can decode it, unless it is wrapped already. */
  public static byte[] around(Message message) {
    return message.headers().isEmpty() && open(message.body()) != null
        ? message.body()
        : replacing("{}".getBytes(UTF_8), message);
  }

  /** Keeps the wrapper's other members: {@code uniqid} tells equal jobs apart in a sorted set. */
  static byte[] replacing(byte[] wrapped, Message message) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes);
        JsonParser old = parser(wrapped)) {
      json.writeStartObject();
      json.writeStringField("body", new String(message.body(), UTF_8));
      json.writeObjectFieldStart("headers");
      for (Map.Entry<String, String> header : message.headers().entrySet()) {
        json.writeStringField(header.getKey(), header.getValue());
      }
      json.writeEndObject();
      old.nextToken();
      for (String name = old.nextFieldName(); name != null; name = old.nextFieldName()) {
        if (name.equals("body") || name.equals("headers")) {
          old.nextToken();
          old.skipChildren();
        } else {
          json.copyCurrentStructure(old);
        }
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
