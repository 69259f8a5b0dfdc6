package dev.turnout.capture.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.capture.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes credentials out of one call before it is recorded or reported. {@code
 * integrations/php/Redaction.php} does the same, so that both sides' calls still compare.
 */
public final class Redaction {
  /** What stands in a credential's place. It compares equal to anything. */
  public static final String MARK = "[redacted]";

  /** The end of a secret's name. Tokens that only name a card or a page are data. */
  private static final String SECRET =
      "(?:password(?:[_-]?(?:confirm(?:ation)?|repeat|[12]))?|passwd|passphrase|passcode|pwd|secret|(?:api|access|private|secret|license|auth|app|consumer|signing|encryption)[_-]?key"
          + "|authorization|credentials?|signature|cookie|assertion|jwt|sessid|cvc|cvv|card(?:[_-]|\\[|%5B)?number"
          + "|(?<!card|card_|payment|payment_|source|source_|page|page_|device|device_|push|push_)token)";

  private static final Pattern JSON_MEMBER =
      Pattern.compile(
          "(?i)((?:"
              + SECRET
              + "|\"pass|\"pin|\"otp|\"auth|\"card\"\\s*+:\\s*+\\{[^{}]{0,200}?\"number)\"\\s*+:\\s*+(?:(?:\\[|\\{\\s*+\"value\"\\s*+:)\\s*+(?=\"))?)(?:\"(?:[^\"\\\\]++|\\\\.)*+\"(?:(?:\\s*+,\\s*+\"(?:[^\"\\\\]++|\\\\.)*+\")++(?=\\s*+]))?|\\d[\\d.]*+)");

  /** In JSON that is itself a JSON string. */
  private static final Pattern QUOTED_MEMBER =
      Pattern.compile("(?i)(" + SECRET + "(?:\\\\\")?\\s*+:\\s*+\\\\\")[^\"]*?(?=\\\\\")");

  private static final Pattern BY_SHAPE =
      Pattern.compile(
          "(?<=Bearer )[\\w.~+/=-]{12,}+|\\beyJ[\\w-]++\\.[\\w-]++\\.[\\w-]++|\\b[sr]k_(?:live|test)_\\w++"
              + "|(?<=PRIVATE KEY-----)[\\w\\s+/=\\\\]++(?=-----END)");
  private static final Pattern BARE_TOKEN =
      Pattern.compile("(?:[?&\\n]token=|\"token\"\\s*+:\\s*+\"?)([^&\"\\s,}]*+)");
  private static final Pattern ATTRIBUTE =
      Pattern.compile("(?i)(\\s[\\w:-]{0,30}" + SECRET + "=\")(?!\\s*+[,}\\]:])[^\"]*+");
  private static final Pattern PARAMETER =
      Pattern.compile(
          "(?i)((?:"
              + SECRET
              + "(?:]|%5D)?|(?<=^|[?&])(?:key|sig|auth|pass|pwd))=)(?!\"\\[redacted)[^&\"\\s<]*+");

  /** In JSON or a URL that is itself a parameter's value. */
  private static final Pattern ENCODED =
      Pattern.compile(
          "(?i)(" + SECRET + "(?:%22%3A(?:\\+|%20)?%22|%3D))(?:(?!%22|%26)[^&\"\\s<\\\\])*+");

  private static final Pattern ELEMENT =
      Pattern.compile(
          "(?i)(" + SECRET + "(?: [^<>]*+)?>)(?:[^<]++|<!\\[CDATA\\[[\\s\\S]{0,4096}?]]>)(?=</)");
  private static final Pattern IN_URL =
      Pattern.compile(
          "(?<=://|:\\\\/\\\\/)[^/?#\"\\s]*@|(?<=hooks\\.slack\\.com/services/)[\\w/]++|(?<=/bot)\\d++:[\\w-]++");
  private static final Pattern SECRET_HEADER =
      Pattern.compile("(?i)cookie|auth|token|secret|signature|session|(?<!idempotency-)key");

  /** Far fewer than are redacted, since a port must send each of these that legacy does. */
  private static final Pattern LOGIN_HEADER =
      Pattern.compile(
          "(?i)authorization|(.*[_-])?(api|auth|access|private|server|subscription)[_-]?(key|token)");

  private static final Pattern SCHEME =
      Pattern.compile("(?i)^\\s*(basic|bearer|digest|token|oauth|aws4-hmac-sha256)(?!\\S)");
  private static final Pattern TRANSFER_HEADER =
      Pattern.compile("(?i)content-(length|encoding)|transfer-encoding|connection|keep-alive|:.*");
  private static final Pattern SECRET_VARIABLE =
      Pattern.compile("(?i)(?!TURNOUT_KEY$).*(" + SECRET + "|_key)");
  private static final int SHORTEST_SECRET = 12;

  private static final List<String> IN_ENVIRONMENT =
      System.getenv().entrySet().stream()
          .filter(
              variable ->
                  variable.getValue().length() >= SHORTEST_SECRET
                      && SECRET_VARIABLE.matcher(variable.getKey()).matches())
          .map(Map.Entry::getValue)
          .toList();

  private final List<String> secrets = new ArrayList<>(IN_ENVIRONMENT);

  /** The values of secret request headers and variables are removed wherever else they appear. */
  public Redaction(Map<String, List<String>> requestHeaders) {
    requestHeaders.forEach(
        (name, values) -> {
          if (SECRET_HEADER.matcher(name).find()) {
            values.forEach(
                value ->
                    Stream.of(value.split("[\\s;,=]+"))
                        .filter(part -> part.length() >= SHORTEST_SECRET)
                        .forEach(secrets::add));
          }
        });
  }

  String text(String text) {
    String clean =
        IN_URL.matcher(text).replaceAll(found -> found.group().endsWith("@") ? "" : MARK);
    clean = replace(clean, "\"", JSON_MEMBER, "$1\"" + MARK + "\"");
    clean = replace(clean, "\\\"", QUOTED_MEMBER, "$1" + MARK);
    clean = BY_SHAPE.matcher(clean).replaceAll(MARK);
    clean = replace(clean, "=\"", ATTRIBUTE, "$1" + MARK);
    clean = replace(clean, "=", PARAMETER, "$1" + MARK);
    clean = replace(clean, "%", ENCODED, "$1" + MARK);
    clean = replace(clean, "</", ELEMENT, "$1" + MARK);
    for (String secret : secrets) {
      clean = clean.replace(secret, MARK);
    }
    return clean;
  }

  /** The patterns try every name at every place, so each runs only on a text with what it needs. */
  private static String replace(String text, String needed, Pattern pattern, String replacement) {
    return text.contains(needed) ? pattern.matcher(text).replaceAll(replacement) : text;
  }

  /**
   * A field that is just called {@code token} may be a credential or a card, so a few bits of its
   * hash stay to compare it by. Null with no such field, and the mark for a known credential.
   */
  @Nullable String tokenDigest(String text) {
    Matcher token = BARE_TOKEN.matcher(text);
    if (!token.find()) {
      return null;
    }
    String value = token.group(1);
    // Languages escape other characters in their own ways.
    return value.contains("redacted") || secrets.contains(value)
        ? MARK
        : "#"
            + Tokens.of(
                    "", value.replaceAll("%\\p{XDigit}{2}|\\\\u\\p{XDigit}{4}|[^A-Za-z0-9]", ""))
                .substring(0, 4);
  }

  /**
   * The names of a request's credential headers, each with its scheme or else {@code present}. Null
   * with none. Cookies come and go with a client's history, and a proxy's login with its network.
   */
  static @Nullable Map<String, String> credentials(Map<String, List<String>> requestHeaders) {
    Map<String, String> kinds = new TreeMap<>();
    requestHeaders.forEach(
        (name, values) -> {
          if (!values.isEmpty() && LOGIN_HEADER.matcher(name).matches()) {
            Matcher scheme = SCHEME.matcher(values.get(0));
            kinds.put(
                name.toLowerCase(Locale.ROOT),
                scheme.find() ? scheme.group(1).toLowerCase(Locale.ROOT) : "present");
          }
        });
    return kinds.isEmpty() ? null : kinds;
  }

  /** The call with this answer, less its cookies and credentials. */
  public HttpCall answer(
      HttpCall call, int status, Map<String, List<String>> headers, byte[] body) {
    Map<String, List<String>> kept = new TreeMap<>();
    headers.forEach(
        (name, values) -> {
          if (!SECRET_HEADER.matcher(name).find() && !TRANSFER_HEADER.matcher(name).matches()) {
            kept.put(name.toLowerCase(Locale.ROOT), values.stream().map(this::text).toList());
          }
        });
    return call.answered(
        status, kept, HttpCall.isText(body) ? text(new String(body, UTF_8)).getBytes(UTF_8) : body);
  }

  /** Whether two texts are equal, if each mark may stand for anything. */
  public static boolean mayEqual(String one, String other) {
    return fits(one, other) || fits(other, one);
  }

  private static boolean fits(String redacted, String text) {
    if (!redacted.contains(MARK)) {
      return redacted.equals(text);
    }
    String[] parts = redacted.split(Pattern.quote(MARK), -1);
    int at = text.startsWith(parts[0]) ? parts[0].length() : -1;
    for (int i = 1; i < parts.length - 1 && at >= 0; i++) {
      int found = text.indexOf(parts[i], at);
      at = found < 0 ? -1 : found + parts[i].length();
    }
    return at >= 0 && text.substring(at).endsWith(parts[parts.length - 1]);
  }
}
