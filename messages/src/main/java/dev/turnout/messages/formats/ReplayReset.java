package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.JsonMemberEditor;
import dev.turnout.messages.encoding.UnreadableException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;

/** Removes from a dead letter's body the limits that would end its job unrun after a replay. */
public final class ReplayReset {
  /** Celery's deadline goes even if it has not passed, as a worker would discard the only copy. */
  public static final String CELERY_DEADLINE = "expires";

  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ReplayReset() {}

  /** A body that has no such limit, or cannot be edited, is returned as it is. */
  public static byte[] body(Format format, Message letter) {
    try {
      return switch (format) {
        case LARAVEL -> FailedMessage.read(format, letter.body(), Map.of()).body();
        case CELERY -> letter.header("task") == null ? celery(letter.body()) : letter.body();
        default -> letter.body();
      };
    } catch (UnreadableException | IOException e) {
      return letter.body();
    }
  }

  private static byte[] celery(byte[] stored) throws IOException {
    byte[] json = BodyDecoder.json(stored);
    JsonNode read = JSON.readTree(json);
    byte[] fresh =
        read instanceof ObjectNode wrapper && wrapper.path("body").isTextual()
            ? wrapped(wrapper, json)
            : protocol1(json);
    if (Arrays.equals(fresh, json)) {
      return stored;
    }
    return Arrays.equals(json, stored) ? fresh : Base64.getEncoder().encode(fresh);
  }

  private static byte[] wrapped(ObjectNode wrapper, byte[] json) throws IOException {
    ObjectNode fresh = wrapper.deepCopy();
    if (fresh.get("headers") instanceof ObjectNode headers && headers.hasNonNull("task")) {
      if (headers.hasNonNull(CELERY_DEADLINE)) {
        headers.putNull(CELERY_DEADLINE);
      }
      if (headers.path("retries").asInt() > 0) {
        headers.put("retries", 0);
      }
    } else if (fresh.at("/properties/body_encoding").asText().equals("base64")) {
      byte[] call = BodyDecoder.fromBase64(fresh.path("body").asText().getBytes(UTF_8));
      fresh.put("body", Base64.getEncoder().encodeToString(protocol1(call)));
    }
    return fresh.equals(wrapper) ? json : JSON.writeValueAsBytes(fresh);
  }

  private static byte[] protocol1(byte[] call) {
    return JsonMemberEditor.replace(
        JsonMemberEditor.replace(call, CELERY_DEADLINE, any -> "null"), "retries", any -> "0");
  }
}
