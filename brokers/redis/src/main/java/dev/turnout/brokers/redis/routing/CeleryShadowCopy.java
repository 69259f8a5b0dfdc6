package dev.turnout.brokers.redis.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Set;
import java.util.UUID;

/**
 * Rewrites a Celery message so that its shadow copy cannot affect production. The wrapper names the
 * queue for retries, the caller who awaits the result, and the tag under which workers file the
 * unacknowledged job. All other bytes are copied unparsed, so memory use stays at the copy's size.
 */
final class CeleryShadowCopy {
  private static final Set<String> CUT = Set.of("reply_to", "delivery_tag", "delivery_info");

  /** As lenient as Python, since a task that fails to parse keeps its links to production. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(100_000)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private CeleryShadowCopy() {}

  /** Returns the rewritten copy, or the original if it is not in Celery's wrapper. */
  static byte[] of(byte[] original, String queue) {
    try (JsonParser in = JSON.createParser(original)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        return original;
      }
      ByteArrayOutputStream copy = new ByteArrayOutputStream(original.length + 512);
      int copied = 0;
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        if (in.nextToken() == JsonToken.START_OBJECT && in.currentName().equals("properties")) {
          copy.write(original, copied, place(in) - copied);
          writeProperties(in, original, queue, copy);
          copied = place(in);
        } else {
          in.skipChildren();
        }
      }
      copy.write(original, copied, original.length - copied);
      return copy.toByteArray();
    } catch (IOException notJson) {
      return original;
    }
  }

  /** Writes {@code properties} without its closing brace, and leaves the parser at that brace. */
  private static void writeProperties(
      JsonParser in, byte[] original, String queue, ByteArrayOutputStream copy) throws IOException {
    ObjectNode own = JsonNodeFactory.instance.objectNode();
    own.put("delivery_tag", UUID.randomUUID().toString());
    own.putObject("delivery_info").put("exchange", "").put("routing_key", queue);
    byte[] first = own.toString().getBytes(UTF_8);
    copy.write(first, 0, first.length - 1);

    in.nextToken();
    while (in.hasToken(JsonToken.FIELD_NAME)) {
      boolean kept = !CUT.contains(in.currentName());
      int start = place(in);
      in.nextToken();
      in.skipChildren();
      in.nextToken();
      int end = place(in);
      while (", \t\r\n".indexOf(original[end - 1]) >= 0) {
        end--;
      }
      if (kept) {
        copy.write(',');
        copy.write(original, start, end - start);
      }
    }
  }

  private static int place(JsonParser in) {
    return (int) in.currentTokenLocation().getByteOffset();
  }
}
