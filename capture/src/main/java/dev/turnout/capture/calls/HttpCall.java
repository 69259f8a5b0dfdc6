package dev.turnout.capture.calls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.capture.Tokens;
import dev.turnout.common.Json;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP call and its answer, without credentials. {@code integrations/php/Call.php} writes the
 * same JSON.
 *
 * @param tokenDigest see {@link Redaction#tokenDigest}
 * @param credentials see {@link Redaction#credentials}
 * @param status {@link #NO_ANSWER} or {@link #NOT_RECORDED} where there was none
 * @param headers the answer's
 */
public record HttpCall(
    String method,
    String url,
    @Nullable String body,
    @JsonProperty("idempotency_key") @Nullable String idempotencyKey,
    @JsonProperty("token_digest") @Nullable String tokenDigest,
    @Nullable Map<String, String> credentials,
    int status,
    Map<String, List<String>> headers,
    byte[] answer) {
  /** The {@code type} of a call among an outcome's effects. */
  public static final String EFFECT_TYPE = "http";

  /** The connection failed or timed out. */
  public static final int NO_ANSWER = 0;

  /** A shadow made the call, and the live side made none like it. */
  public static final int NOT_RECORDED = -1;

  /** The name in {@code credentials} which says that the client may add any. */
  public static final String ANY_CREDENTIAL = "*";

  /** Of a call's body, or of its answer. */
  public static final int MOST_BYTES = 256 << 10;

  private static final Pattern URL =
      Pattern.compile("(?:\\w+://([^/?#]*))?([^?#]*)(?:\\?([^#]*))?.*", Pattern.DOTALL);
  private static final Pattern FIXED_SEGMENT = Pattern.compile("[\\p{L}_.:~-]{0,40}|v\\d\\w{0,8}");

  /** A call that has no answer yet. */
  public static HttpCall request(
      String method,
      String url,
      Map<String, List<String>> headers,
      byte[] body,
      Redaction redaction) {
    Map<String, List<String>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byName.putAll(headers);
    // A multipart body has a random boundary, and parts that no pattern can redact.
    boolean multipart =
        byName.getOrDefault("Content-Type", List.of()).stream()
            .anyMatch(type -> type.startsWith("multipart/"));
    String text = new String(body, UTF_8);
    return new HttpCall(
        method.toUpperCase(Locale.ROOT),
        redaction.text(url),
        body.length == 0 || multipart
            ? null
            : isText(body)
                ? redaction.text(text)
                : "bytes:" + Tokens.of("", HexFormat.of().formatHex(body)),
        byName.getOrDefault("Idempotency-Key", List.of()).stream().findFirst().orElse(null),
        redaction.tokenDigest(url + "\n" + (multipart ? "" : text)),
        Redaction.credentials(headers),
        NOT_RECORDED,
        Map.of(),
        new byte[0]);
  }

  public HttpCall answered(int newStatus, Map<String, List<String>> newHeaders, byte[] newAnswer) {
    return new HttpCall(
        method,
        url,
        body,
        idempotencyKey,
        tokenDigest,
        credentials,
        newStatus,
        newHeaders,
        newAnswer);
  }

  public HttpCall withUnknownCredentials() {
    Map<String, String> unknown = Map.of(ANY_CREDENTIAL, "unknown");
    return new HttpCall(
        method, url, body, idempotencyKey, tokenDigest, unknown, status, headers, answer);
  }

  static boolean isText(byte[] bytes) {
    return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
  }

  /** Whether a client would try again after that status. */
  public static boolean mayPass(int status) {
    return status == NO_ANSWER || status == 408 || status == 429 || status >= 500;
  }

  /** The parts of a URL, each empty if it has none. */
  public record Address(String host, String path, String query) {
    public static Address of(String url) {
      Matcher parts = URL.matcher(url);
      return parts.matches()
          ? new Address(
              requireNonNullElse(parts.group(1), ""),
              parts.group(2).isEmpty() ? "/" : parts.group(2),
              requireNonNullElse(parts.group(3), ""))
          : new Address("", url, "");
    }
  }

  /**
   * What reports call it, such as {@code POST /v1/charges}. A star stands for an id in the path.
   */
  public static String name(String method, String url) {
    return method
        + " "
        + Stream.of(Address.of(url).path().split("/", -1))
            .map(segment -> FIXED_SEGMENT.matcher(segment).matches() ? segment : "*")
            .collect(Collectors.joining("/"));
  }

  /** The call as an outcome reports it. The answer's headers and body stay in the recording. */
  public ObjectNode asEffect() {
    return Json.MAPPER
        .createObjectNode()
        .put("type", EFFECT_TYPE)
        .put("method", method)
        .put("url", url)
        .put("body", body)
        .put("idempotency_key", idempotencyKey)
        .put("token_digest", tokenDigest)
        .put("status", status)
        .set("credentials", Json.MAPPER.valueToTree(credentials));
  }
}
