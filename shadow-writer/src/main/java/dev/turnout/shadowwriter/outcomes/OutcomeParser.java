package dev.turnout.shadowwriter.outcomes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.ReportedOutcome;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a plain JSON line, a Monolog JSON record or a Monolog text line. Not thread-safe. */
public final class OutcomeParser {
  // Python writes NaN for a measurement that it could not take.
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          // Jackson keeps thousands of the names that it has read, so long ones would fill the
          // heap.
          .streamReadConstraints(StreamReadConstraints.builder().maxNameLength(2048).build())
          .build();
  private static final Pattern RESULT =
      Pattern.compile("(?i)\\boutcome\\W{1,6}(success|retry|failed)\\b");
  private static final String ONE_PER_LINE = "write one JSON object per line, in UTF-8";

  private final LogTimeParser times;
  private @Nullable String liveQueue;

  public OutcomeParser(ZoneId zone) {
    times = new LogTimeParser(zone);
  }

  /**
   * @param arrived the time of a line that gives none
   * @param place a number for the line's position, which keeps equal lines without an id apart
   */
  public ReportedOutcome parse(byte[] line, int from, int to, long arrived, long place)
      throws BadLineException {
    OutcomeFields fields = fields(line, from, to);
    if (fields.shapeError != null) {
      throw new BadLineException(fields.shapeError);
    }
    AttemptResult result = result(fields.outcome);
    liveQueue = fields.liveQueue;
    long given = time(fields);
    // An unset time, such as Go's year 1, would put the outcome outside every period.
    boolean timed = LogTimeParser.isPlausible(given);
    int attempt = (int) Math.max(0, number(fields.attempt));
    float[] measures = new float[fields.measures.length];
    for (int i = 0; i < measures.length; i++) {
      double number = number(fields.measures[i]);
      // A negative duration, as after a clock change, is dropped, but the outcome is kept.
      measures[i] = number >= 0 && number < 1e15 ? (float) number : Float.NaN;
    }
    String version =
        fields.version == null || fields.version.isBlank() ? null : fields.version.strip();
    boolean identified = fields.messageId != null || (fields.traceId != null && timed);
    // Whole seconds, so that a record logged in both of Monolog's formats counts once.
    HashStream64 fingerprint =
        BlockEntry.HASHER
            .hashStream()
            .putString(result.name())
            .putInt(attempt)
            .putString(Objects.requireNonNullElse(fields.traceId, ""))
            .putFloatArray(measures)
            .putLong(Math.floorDiv(given, 1000))
            .putLong(identified ? 0 : place)
            .putLong(
                fields.messageId == null
                    ? BlockEntry.HASHER.hashBytesToLong(line, from, to - from)
                    : 0)
            .putByteArray(fields.rows)
            .putByteArray(fields.effects);
    // These are hashed only when present, so lines without them match stored fingerprints.
    if (version != null) {
      fingerprint.putString(version);
    }
    if (fields.changes.length > 0) {
      fingerprint.putByteArray(fields.changes);
    }
    if (fields.attemptNonce != null) {
      fingerprint.putString(fields.attemptNonce);
    }
    if (given == LogTimeParser.UNREADABLE) {
      fingerprint.putString(fields.time + " " + fields.loggedAt);
    }
    return new ReportedOutcome(
        result,
        timed ? given : arrived,
        timed,
        fingerprint.getAsLong(),
        fields.messageId,
        fields.jobType,
        attempt,
        fields.key,
        fields.traceId,
        fields.errorType,
        measures,
        fields.rows,
        fields.effects,
        version,
        fields.changes);
  }

  /** The {@code live_queue} field of the outcome that was parsed last. */
  public @Nullable String liveQueue() {
    return liveQueue;
  }

  /** Zero when the line gives none. */
  private long time(OutcomeFields fields) {
    if (fields.time == null) {
      return fields.loggedAt == null ? 0 : times.millis(fields.loggedAt.strip());
    }
    long own = times.millis(fields.time.strip());
    return own == LogTimeParser.UNREADABLE && fields.loggedAt != null
        ? times.millis(fields.loggedAt.strip())
        : own;
  }

  /** Parses the line. A bad one that mentions a result may hide a failure, so it is suspect. */
  private static OutcomeFields fields(byte[] line, int from, int to) throws BadLineException {
    try {
      OutcomeFields fields =
          line[from] == '{' ? json(line, from, to, true) : monolog(line, from, to);
      if (!fields.meantAsOutcome) {
        throw BadLineException.foreign("it has no `outcome`");
      }
      return fields;
    } catch (BadLineException bad) {
      if (!bad.suspect() && RESULT.matcher(new String(line, from, to - from, UTF_8)).find()) {
        throw new BadLineException(
            "its `outcome` is not a lower-case field of the line's JSON object, or of `context`");
      }
      throw bad;
    }
  }

  private static int nextObject(byte[] line, int from, int to) {
    int at = from;
    while (at < to && !(line[at] == '{' && at + 1 < to && line[at + 1] == '"')) {
      at++;
    }
    return at;
  }

  /** {@code [time] channel.LEVEL: message {context} extra} */
  private static OutcomeFields monolog(byte[] line, int from, int to) throws BadLineException {
    int context = nextObject(line, from, to);
    String head = new String(line, from, context - from, UTF_8);
    int close = head.indexOf(']');
    if (context == to) {
      String why = "it is not JSON; " + ONE_PER_LINE;
      throw head.contains("\"outcome\"") || head.contains("\0")
          ? new BadLineException(why)
          : BadLineException.foreign(why);
    }
    if (!head.startsWith("[") || close < 0) {
      throw new BadLineException("it is neither JSON nor a Monolog line; " + ONE_PER_LINE);
    }
    OutcomeFields fields = json(line, context, to, false);
    // The message before the context may quote JSON too, as an exception's often does.
    OutcomeFields last = fields;
    while ((fields.outcome == null || fields.messageId == null)
        && nextObject(line, last.end, to) < to) {
      last = json(line, nextObject(line, last.end, to), to, false);
      if (last.outcome != null || (last.meantAsOutcome && fields.outcome == null)) {
        fields = last;
      }
    }
    fields.loggedAt = head.substring(1, close);
    return fields;
  }

  private static OutcomeFields json(byte[] line, int from, int to, boolean wholeLine)
      throws BadLineException {
    try (JsonParser json = JSON.createParser(line, from, to - from)) {
      json.nextToken();
      OutcomeFields fields = new OutcomeFields(json, line, from);
      fields.read(wholeLine);
      fields.end = from + (int) json.currentLocation().getByteOffset();
      if (wholeLine && json.nextToken() != null) {
        throw new BadLineException("it holds more than one value; " + ONE_PER_LINE);
      }
      return fields;
    } catch (IOException e) {
      // Laravel logs an exception's trace over many lines, so its context never parses.
      boolean outcome =
          wholeLine || new String(line, from, to - from, UTF_8).contains("\"message_id\"");
      String why =
          e instanceof StreamConstraintsException
              ? "its JSON is past a limit: 1,000 levels, 1,000 digits in a number, or 2,048 bytes in a name"
              : "its JSON is broken or cut short; " + ONE_PER_LINE;
      throw outcome ? new BadLineException(why) : BadLineException.foreign(why);
    }
  }

  private static AttemptResult result(@Nullable String outcome) throws BadLineException {
    if (outcome == null) {
      throw new BadLineException("it has no `outcome`");
    }
    return switch (outcome.strip().toLowerCase(Locale.ROOT)) {
      case "success" -> AttemptResult.SUCCESS;
      case "retry" -> AttemptResult.RETRY;
      case "failed" -> AttemptResult.FAILED;
      default -> throw BadLineException.value("outcome", outcome, "use success, retry or failed");
    };
  }

  /** NaN when it is absent or no number, such as "n/a". */
  private static double number(@Nullable String text) {
    try {
      return text == null ? Double.NaN : Double.parseDouble(text);
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }
}
