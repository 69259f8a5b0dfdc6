package dev.turnout.app.dashboard.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.app.SafeText;
import dev.turnout.config.ReportsConfig;
import dev.turnout.messages.Message;
import dev.turnout.rollout.deadletters.Letterbox;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter as a page's texts, masked as the reports are. It does not hold the message.
 *
 * @param name the message's id if it has one, else the letter's
 */
public record ShownLetter(
    Letterbox box,
    String id,
    String fingerprint,
    String name,
    String jobType,
    String failed,
    String attempts,
    String reason) {
  private static final String MASKED = "(masked)";
  private static final String UNKNOWN = "not recorded";
  private static final int MOST_IN_A_LINE = 200;
  private static final int MOST_IN_A_BLOCK = 64 << 10;
  private static final DateTimeFormatter TIMES =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss z", Locale.ROOT);

  /**
   * One letter in full.
   *
   * @param payload null if it is masked
   * @param base64 whether the payload is shown so, because it is not UTF-8
   */
  public record Whole(
      ShownLetter letter,
      String key,
      String reason,
      SortedMap<String, String> headers,
      SortedMap<String, String> properties,
      int payloadBytes,
      @Nullable String payload,
      boolean base64) {}

  static RouteDeadLetter.Summary visible(RouteDeadLetter letter, ReportsConfig reports) {
    return reports.showValues() ? letter.summary() : letter.masked();
  }

  static ShownLetter of(RouteDeadLetter letter, ReportsConfig reports) {
    RouteDeadLetter.Summary facts = visible(letter, reports);
    Instant at = facts.failedAt();
    return new ShownLetter(
        letter.box(),
        facts.id(),
        letter.fingerprint(),
        line(facts.messageId() == null ? facts.id() : facts.messageId()),
        line(facts.jobType()),
        line(at == null ? null : TIMES.format(at.atZone(reports.zone()))),
        line(facts.attempts()),
        line(facts.reason()));
  }

  static Whole whole(RouteDeadLetter letter, ReportsConfig reports) {
    boolean shown = reports.showValues();
    RouteDeadLetter.Summary facts = visible(letter, reports);
    Message message = letter.dead().message();
    byte[] body = message.body();
    String text = new String(body, UTF_8);
    boolean base64 = !Arrays.equals(text.getBytes(UTF_8), body);
    return new Whole(
        of(letter, reports),
        shown ? line(facts.key()) : MASKED,
        facts.reason() == null ? UNKNOWN : cut(facts.reason(), MOST_IN_A_BLOCK),
        values(message.headers(), shown),
        values(message.properties(), shown),
        body.length,
        shown
            ? cut(base64 ? Base64.getMimeEncoder().encodeToString(body) : text, MOST_IN_A_BLOCK)
            : null,
        base64);
  }

  private static SortedMap<String, String> values(Map<String, String> fields, boolean shown) {
    SortedMap<String, String> values = new TreeMap<>();
    fields.forEach((name, value) -> values.put(line(name), shown ? line(value) : MASKED));
    return values;
  }

  private static String line(@Nullable Object value) {
    String first = value == null ? "" : value.toString().strip().lines().findFirst().orElse("");
    return first.isEmpty() ? UNKNOWN : SafeText.inert(cut(first, MOST_IN_A_LINE));
  }

  private static String cut(String text, int most) {
    return text.length() > most ? text.substring(0, most) + "… (cut short)" : text;
  }
}
