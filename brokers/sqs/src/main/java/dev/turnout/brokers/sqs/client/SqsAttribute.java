package dev.turnout.brokers.sqs.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message attribute. It has either text or bytes.
 *
 * @param type String, Number or Binary, perhaps with the producer's own suffix
 */
public record SqsAttribute(String type, @Nullable String text, byte @Nullable [] bytes) {
  public static Map<String, SqsAttribute> strings(Map<String, String> headers) {
    Map<String, SqsAttribute> attributes = new LinkedHashMap<>();
    headers.forEach((name, text) -> attributes.put(name, new SqsAttribute("String", text, null)));
    return attributes;
  }

  /** Bytes are shown in base64, as in SQS's own API. */
  String asText() {
    return text != null ? text : Base64.getEncoder().encodeToString(requireNonNull(bytes));
  }

  /** What it adds to its message's size, by SQS's count. */
  int wireBytes(String name) {
    int value = text != null ? text.getBytes(UTF_8).length : requireNonNull(bytes).length;
    return name.getBytes(UTF_8).length + type.getBytes(UTF_8).length + value;
  }
}
