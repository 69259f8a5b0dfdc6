package dev.turnout.brokers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.messages.Message;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a worker gave up on a message, as its dead letter records it: in {@link #headers}, or, where
 * there are no headers or no room for more, {@linkplain #markBody in the body}.
 *
 * @param reason one line, cut to 500 characters
 */
public record FailureMarks(String reason, int attempts, Instant failedAt) {
  public static final String REASON = "x-turnout-reason";
  public static final String ATTEMPTS = "x-turnout-attempts";
  public static final String FAILED_AT = "x-turnout-failed-at";

  /** The headers that are removed from a dead letter when it is replayed. */
  public static final Set<String> NAMES = Set.of(REASON, ATTEMPTS, FAILED_AT);

  private static final int LONGEST_REASON = 500;
  private static final String IN_BODY = "x-turnout-failure";
  private static final String VALUE = "(\\d{1,9}) ([-\\d:.TZ]{20,30}) ([\\w.*%+-]*)";
  private static final String MEMBER = "\"" + IN_BODY + "\":";

  /** The marks as written, and as a JSON column returns them: with spaces, and reordered. */
  private static final List<Pattern> FORMS =
      Stream.of(
              "\\A" + IN_BODY + ": " + VALUE + "\n",
              "(?<=\\A\\{)" + MEMBER + "\"" + VALUE + "\",?",
              "(?<=\\A\\{)" + MEMBER + " \"" + VALUE + "\"(?:, )?",
              ", " + MEMBER + " \"" + VALUE + "\"")
          .map(Pattern::compile)
          .toList();

  private static final Pattern EMPTY_OBJECT = Pattern.compile("\\{\\s*}");

  /** A dead letter's original body, and the marks that were found in it. */
  public record Unmarked(byte[] body, @Nullable FailureMarks marks) {}

  public FailureMarks {
    reason =
        reason
            .replaceAll("[\\p{Cc}\\p{Cs}\\p{Cn}\\p{Zl}\\p{Zp}]+", " ")
            .strip()
            .codePoints()
            .limit(LONGEST_REASON)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
    failedAt = failedAt.truncatedTo(ChronoUnit.MILLIS);
  }

  public Map<String, String> headers() {
    return Map.of(
        REASON, reason, ATTEMPTS, Integer.toString(attempts), FAILED_AT, failedAt.toString());
  }

  /** Null when the headers hold no marks, or broken ones. */
  public static @Nullable FailureMarks fromHeaders(Map<String, String> headers) {
    String reason = headers.get(REASON);
    String attempts = headers.get(ATTEMPTS);
    String failedAt = headers.get(FAILED_AT);
    if (reason == null || attempts == null || failedAt == null) {
      return null;
    }
    try {
      return new FailureMarks(reason, Integer.parseInt(attempts), Instant.parse(failedAt));
    } catch (NumberFormatException | DateTimeException e) {
      return null;
    }
  }

  /**
   * Adds the marks in ASCII. In a JSON object they become the first member, so that the framework
   * can still read it. In any other body they become the first line.
   */
  public byte[] markBody(byte[] body) {
    String text = new String(body, ISO_8859_1);
    String value = attempts + " " + failedAt + " " + URLEncoder.encode(reason, UTF_8);
    if (!text.startsWith("{")) {
      return (IN_BODY + ": " + value + "\n" + text).getBytes(ISO_8859_1);
    }
    String comma = EMPTY_OBJECT.matcher(text).lookingAt() ? "" : ",";
    return ("{" + MEMBER + "\"" + value + "\"" + comma + text.substring(1)).getBytes(ISO_8859_1);
  }

  /** The exact inverse of {@link #markBody}. A body without marks comes back as it is. */
  public static Unmarked unmarkBody(byte[] body) {
    String text = new String(body, ISO_8859_1);
    for (Pattern form : FORMS) {
      Matcher found = form.matcher(text);
      if (found.find()) {
        try {
          return new Unmarked(
              (text.substring(0, found.start()) + text.substring(found.end())).getBytes(ISO_8859_1),
              new FailureMarks(
                  URLDecoder.decode(found.group(3), UTF_8),
                  Integer.parseInt(found.group(1)),
                  Instant.parse(found.group(2))));
        } catch (IllegalArgumentException | DateTimeException e) {
          break;
        }
      }
    }
    return new Unmarked(body, null);
  }

  public DeadLetter letter(String id, Message unmarked) {
    return new DeadLetter(id, unmarked, failedAt, reason, attempts);
  }
}
