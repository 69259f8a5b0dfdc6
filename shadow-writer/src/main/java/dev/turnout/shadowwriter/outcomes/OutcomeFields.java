package dev.turnout.shadowwriter.outcomes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turnout.store.blocks.Measure;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The raw fields of one outcome line, from its top level or from Monolog's {@code context}. */
final class OutcomeFields {
  private static final byte[] NONE = {};
  private static final Map<String, Integer> MEASURES =
      IntStream.range(0, Measure.ALL.size())
          .boxed()
          .collect(Collectors.toMap(i -> Measure.ALL.get(i).field(), i -> i));

  @Nullable String messageId;
  @Nullable String jobType;
  @Nullable String attempt;
  @Nullable String attemptNonce;
  @Nullable String traceId;
  @Nullable String outcome;
  @Nullable String key;
  @Nullable String errorType;
  @Nullable String version;
  @Nullable String liveQueue;
  @Nullable String time;
  @Nullable String loggedAt;
  @Nullable String shapeError;
  boolean meantAsOutcome;
  int end;
  final @Nullable String[] measures = new String[Measure.ALL.size()];
  byte[] rows = NONE;
  byte[] effects = NONE;
  byte[] changes = NONE;

  private final JsonParser json;
  private final byte[] line;
  private final int start;

  /** The parser reads {@code line} from {@code start}, and stands on an object's opening brace. */
  OutcomeFields(JsonParser json, byte[] line, int start) {
    this.json = json;
    this.line = line;
    this.start = start;
  }

  void read(boolean topLevel) throws IOException {
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      JsonToken value = json.nextToken();
      meantAsOutcome |= name.equals("outcome") || name.equals("message_id");
      switch (name) {
        case "message_id" -> messageId = singleValue(name);
        case "job_type" -> jobType = text();
        case "attempt" -> attempt = text();
        case "attempt_nonce" -> attemptNonce = text();
        case "trace_id" -> traceId = text();
        case "outcome" -> outcome = singleValue(name);
        case "key" -> key = text();
        case "error_type" -> errorType = text();
        case "version" -> version = text();
        case "live_queue" -> liveQueue = text();
        case "time" -> time = time();
        case "datetime", "timestamp", "@timestamp" -> loggedAt = time();
        case "rows" -> rows = output(OutputField.ROWS);
        case "effects" -> effects = output(OutputField.EFFECTS);
        case "changes" -> changes = changes();
        default -> {
          Integer measure = MEASURES.get(name);
          if (measure != null) {
            measures[measure] = text();
          } else if (topLevel && value == JsonToken.START_OBJECT && name.equals("context")) {
            read(false);
          } else {
            json.skipChildren();
          }
        }
      }
    }
  }

  /** Refuses a list or object. Taken as absent, it would misplace or lose the outcome. */
  private @Nullable String singleValue(String name) throws IOException {
    if (json.currentToken().isStructStart()) {
      shapeError = "`" + name + "` must be one value, not a list or an object";
    }
    return text();
  }

  /** A list or an object is taken as absent. */
  private @Nullable String text() throws IOException {
    if (json.currentToken().isStructStart()) {
      json.skipChildren();
      return null;
    }
    return json.currentToken() == JsonToken.VALUE_NULL || json.getTextLength() == 0
        ? null
        : json.getText();
  }

  /** PHP writes a DateTime, and Monolog 1 its time, as an object with a date and a zone. */
  private @Nullable String time() throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      return text();
    }
    Map<String, @Nullable String> parts = new HashMap<>();
    for (String part = json.nextFieldName(); part != null; part = json.nextFieldName()) {
      json.nextToken();
      parts.put(part, text());
    }
    return parts.get("date") + " " + parts.get("timezone");
  }

  /** A driver gives the routine's result as text, which a consumer may pass on as it is. */
  private byte[] changes() throws IOException {
    if (json.currentToken() == JsonToken.START_OBJECT) {
      return raw();
    }
    String text = text();
    return text != null && text.startsWith("{") ? text.getBytes(UTF_8) : NONE;
  }

  private byte[] output(OutputField field) throws IOException {
    JsonToken first = json.currentToken();
    byte[] value = raw();
    if (!field.accepts(first, value.length == 0)) {
      shapeError = field.rule();
    }
    return value;
  }

  /** A list or object with content, kept as bytes so that no number passes through a double. */
  private byte[] raw() throws IOException {
    boolean container = json.currentToken().isStructStart();
    int from = start + (int) json.currentTokenLocation().getByteOffset();
    json.skipChildren();
    int to = start + (int) json.currentLocation().getByteOffset();
    return container && to - from > 2 ? Arrays.copyOfRange(line, from, to) : NONE;
  }
}
