package dev.turnout.brokers.sql.client;

import static com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageLimits;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row of a jobs table. */
public final class RowMessage implements Message {
  private static final int VERSION = 1;

  /**
   * A row's values besides the payload, without the null ones.
   *
   * @param headersColumn which of the texts holds the headers, as a JSON object
   * @param attemptsColumn which of the texts counts attempts
   */
  record Values(
      Map<String, String> texts,
      Map<String, byte[]> binaries,
      @Nullable String headersColumn,
      @Nullable String attemptsColumn) {}

  record Stored(int version, Values values) {}

  private final byte[] body;
  private final Values values;
  private volatile @Nullable Map<String, String> headers;

  RowMessage(byte[] body, Values values) {
    this.body = body;
    this.values = values;
  }

  public static RowMessage restore(byte[] body, byte[] metadata) {
    try {
      Stored row =
          Json.MAPPER.readerFor(Stored.class).with(FAIL_ON_UNKNOWN_PROPERTIES).readValue(metadata);
      if (row.version() != VERSION) {
        throw new BrokerException("The message was stored by another version of Turnout.");
      }
      return new RowMessage(body, row.values());
    } catch (IOException e) {
      throw new BrokerException("The stored message is not a row of a jobs table.", e);
    }
  }

  /** This row with a placeholder for its unfetched body, which readers refuse as too large. */
  RowMessage oversized() {
    return withBody(MessageLimits.oversizedBody());
  }

  @Override
  public boolean copyable() {
    return body.length <= MessageLimits.BODY_BYTES;
  }

  public RowMessage withBody(byte[] payload) {
    return new RowMessage(payload, values);
  }

  /** This row with the given payload, only the given headers, and its attempts reset to zero. */
  public RowMessage forReplay(byte[] payload, Map<String, String> newHeaders) {
    Map<String, String> texts = new LinkedHashMap<>(values.texts());
    if (values.attemptsColumn() != null) {
      texts.put(values.attemptsColumn(), "0");
    }
    if (values.headersColumn() != null && !newHeaders.equals(headers())) {
      texts.put(values.headersColumn(), storedHeaders().retain(newHeaders.keySet()).toString());
    }
    return new RowMessage(
        payload,
        new Values(texts, values.binaries(), values.headersColumn(), values.attemptsColumn()));
  }

  /** The headers column's text with more headers added. Existing ones keep their JSON types. */
  public String headersWith(Map<String, String> more) {
    ObjectNode all = storedHeaders();
    more.forEach(all::put);
    return all.toString();
  }

  public String headersWithout(Set<String> names) {
    return storedHeaders().remove(names).toString();
  }

  /** The column's text or bytes, as they are to be written again. */
  public @Nullable Object value(JobsColumn column) {
    Object text = values.texts().get(column.name());
    return text == null ? values.binaries().get(column.name()) : text;
  }

  @Override
  public byte[] body() {
    return body;
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> parsed = headers;
    if (parsed == null) {
      parsed = parseHeaders();
      headers = parsed;
    }
    return parsed;
  }

  private Map<String, String> parseHeaders() {
    if (values.headersColumn() == null || "[]".equals(property(values.headersColumn()))) {
      return Map.of();
    }
    Map<String, String> parsed = new LinkedHashMap<>();
    storedHeaders()
        .forEachEntry(
            (name, value) ->
                parsed.put(name, value.isValueNode() ? value.asText() : value.toString()));
    return parsed;
  }

  /** Empty when the column holds anything but a JSON object, such as PHP's {@code []}. */
  private ObjectNode storedHeaders() {
    return Optional.ofNullable(values.headersColumn())
        .map(this::property)
        .flatMap(json -> Json.read(json, JsonNode.class))
        .filter(JsonNode::isObject)
        .map(ObjectNode.class::cast)
        .orElseGet(Json.MAPPER::createObjectNode);
  }

  @Override
  public @Nullable String property(String name) {
    boolean mapped = values.attemptsColumn() != null && name.equals("attempts");
    return values.texts().get(mapped ? values.attemptsColumn() : name);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>(values.texts());
    properties.compute("attempts", (name, own) -> property(name));
    return properties;
  }

  @Override
  public byte[] metadata() {
    return Json.write(new Stored(VERSION, values)).getBytes(UTF_8);
  }

  @Override
  public int sizeBytes() {
    int size = body.length + 256;
    for (String text : values.texts().values()) {
      size += 64 + text.length();
    }
    for (byte[] binary : values.binaries().values()) {
      size += 64 + binary.length;
    }
    return size;
  }
}
