package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.PhpMemberRemover;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.Scalars;
import dev.turnout.messages.encoding.UnreadableException;
import java.io.ByteArrayOutputStream;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the stamps of a failed Symfony envelope, and removes two of them: the retry count, and the
 * failure transport's stamp, with which Symfony would drop a message that fails again. What a
 * signature covers or a back-reference pins stays as it is, and the hook takes those stamps off
 * instead.
 */
final class SymfonyFailure {
  private static final String STAMPS = "Symfony\\Component\\Messenger\\Stamp\\";
  private static final String SENT = STAMPS + "SentToFailureTransportStamp";
  private static final String ERROR = STAMPS + "ErrorDetailsStamp";
  private static final Set<String> RETRY_STAMPS = Set.of(SENT, SymfonyFormat.REDELIVERY);
  private static final String SIGNATURE = "Body-Sign";
  private static final int REASON_CHARS = 2000;

  /** How many stamps are read. Each costs a pass over the list, and Symfony itself keeps ten. */
  private static final int NEWEST_STAMPS = 16;

  private SymfonyFailure() {}

  /** A signature without this prefix covers the body alone. */
  static boolean hasSignedHeaders(Map<String, String> headers) {
    return headers.getOrDefault(SIGNATURE, "").startsWith("v2:");
  }

  static FailedMessage read(byte[] body, Map<String, String> headers) {
    if (SymfonyFormat.isJson(body)) {
      Map<String, String> fresh = new LinkedHashMap<>(headers);
      if (!hasSignedHeaders(headers)) {
        RETRY_STAMPS.forEach(stamp -> fresh.remove(SymfonyFormat.STAMP_HEADER + stamp));
      }
      return describe(
          body,
          fresh,
          name -> {
            String stamps = headers.get(SymfonyFormat.STAMP_HEADER + name);
            return stamps == null
                ? EncodedValue.MISSING
                : SymfonyFormat.json(stamps.getBytes(UTF_8));
          });
    }
    byte[] php = BodyDecoder.serialized(body);
    if (!(PhpValue.read(php).get("stamps") instanceof PhpValue stamps)) {
      throw UnreadableException.malformed();
    }
    byte[] fresh =
        headers.containsKey(SIGNATURE) ? php : PhpMemberRemover.without(php, stamps, RETRY_STAMPS);
    return describe(Arrays.equals(fresh, php) ? body : encode(fresh), headers, stamps);
  }

  /** As Symfony's PhpSerializer does: addslashes(), then base64 unless that is UTF-8. */
  private static byte[] encode(byte[] php) {
    ByteArrayOutputStream slashed = new ByteArrayOutputStream(php.length * 5 / 4);
    for (byte b : php) {
      if (b == 0 || b == '"' || b == '\'' || b == '\\') {
        slashed.write('\\');
      }
      slashed.write(b == 0 ? '0' : b);
    }
    byte[] text = slashed.toByteArray();
    boolean utf8 = Arrays.equals(new String(text, UTF_8).getBytes(UTF_8), text);
    return utf8 ? text : Base64.getEncoder().encode(text);
  }

  private static FailedMessage describe(
      byte[] body, Map<String, String> headers, EncodedValue stamps) {
    EncodedValue error = stamps.get(ERROR).last();
    String type = error.get("exceptionClass").text();
    EncodedValue text = error.get("exceptionMessage");
    String reason =
        text.kind() == EncodedValue.Kind.STRING
            ? type + ": " + new String(text.bytes(), UTF_8)
            : type;
    String transport = stamps.get(SENT).last().get("originalReceiverName").text();
    EncodedValue redeliveries = stamps.get(SymfonyFormat.REDELIVERY);
    return new FailedMessage(
        body,
        headers,
        reason == null ? null : reason.substring(0, Math.min(reason.length(), REASON_CHARS)),
        transport == null && redeliveries.size() == 0 ? null : attempts(redeliveries),
        transport == null ? null : time(redeliveries.last().get("redeliveredAt")),
        transport);
  }

  /** Takes the highest count, since the failure transport adds a last stamp that counts zero. */
  private static int attempts(EncodedValue redeliveries) {
    int attempts = 1;
    int size = redeliveries.size();
    for (int i = Math.max(0, size - NEWEST_STAMPS); i < size; i++) {
      Integer count =
          Scalars.count(redeliveries.get(Integer.toString(i)).get("retryCount").text(), 1);
      attempts = Math.max(attempts, count == null ? 1 : count);
    }
    return attempts;
  }

  private static @Nullable Instant time(EncodedValue time) {
    String text = time.text();
    try {
      if (text != null) {
        return OffsetDateTime.parse(text).toInstant();
      }
      String date = time.get("date").text();
      String zone = time.get("timezone").text();
      return date == null || zone == null
          ? null
          : LocalDateTime.parse(date.replace(' ', 'T')).atZone(ZoneId.of(zone)).toInstant();
    } catch (DateTimeException e) {
      return null;
    }
  }
}
