package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnout.messages.MessageLimits;
import dev.turnout.messages.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes one {@code serialize()} value as JSON, with members under their names in the source. */
final class PhpToJson {
  private static final JsonFactory JSON = new JsonFactory();
  private static final byte[] ITEMS = "items".getBytes(UTF_8);
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Map<String, String> NOT_FINITE =
      Map.of("INF", "Infinity", "-INF", "-Infinity", "NAN", "NaN");

  /** The most bytes scanned. Back-references could otherwise make a small text endlessly costly. */
  private static final long MOST_WORK = 64L * MessageLimits.BODY_BYTES;

  private final byte[] php;
  private final boolean uidsAsText;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final JsonGenerator out;
  private final Set<Integer> enclosing = new HashSet<>();

  /** For a {@code Serializable} object's data, how deep that object lies; else zero. */
  private final int depth;

  private long work;

  private PhpToJson(byte[] php, int depth, boolean uidsAsText) throws IOException {
    this.uidsAsText = uidsAsText;
    this.php = php;
    this.depth = depth;
    out = JSON.createGenerator(bytes);
  }

  static byte[] of(byte[] php, int at, boolean uidsAsText) {
    try {
      return new PhpToJson(php, 0, uidsAsText).json(at);
    } catch (IOException e) {
      throw UnreadableException.malformed();
    }
  }

  private byte[] json(int at) throws IOException {
    write(at);
    out.close();
    return bytes.toByteArray();
  }

  private void checkLimits() {
    if (work > Math.min(MOST_WORK, 4096L * php.length)
        || bytes.size() > 2 * MessageLimits.BODY_BYTES
        || depth + enclosing.size() > MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
  }

  private void write(int at) throws IOException {
    checkLimits();
    // The outermost object is the job, even if its only property looks like a UUID's.
    String uid = uidsAsText && depth + enclosing.size() > 0 ? PhpUids.text(php, at) : null;
    if (uid != null) {
      out.writeString(uid);
      return;
    }
    switch (ByteArrays.at(php, at)) {
      case 'r', 'R' -> {
        if (depth > 0) {
          // Its number may count the outer text's values too, which only the class knows.
          throw UnreadableException.malformed();
        }
        work += at;
        write(PhpScanner.target(php, ByteArrays.start(php), at));
      }
      case 'a', 'O' -> {
        // JSON has no cycles, so a value that contains itself is null there.
        if (enclosing.add(at)) {
          container(at);
          enclosing.remove(at);
        } else {
          out.writeNull();
        }
      }
      case 'C' -> serializable(at);
      default -> scalar(at);
    }
  }

  private void container(int at) throws IOException {
    PhpScanner whole = new PhpScanner(php, at);
    whole.skip(0);
    work += whole.position() - at;

    Map<String, Integer> places = new LinkedHashMap<>();
    boolean list = php[at] == 'a';
    PhpMembers members = new PhpMembers(php, at);
    for (int previous = at; members.next(); previous = members.position()) {
      if (members.isProtected() && members.isNamed(ITEMS) && isCollection(members.className())) {
        write(members.position());
        return;
      }
      String name = members.name();
      if (name.indexOf('\uFFFD') >= 0) {
        name = binaryName(at, previous, name);
      }
      list = list && name.equals(Integer.toString(places.size()));
      boolean hidden = members.isPrivateToParent() && places.containsKey(name);
      Integer namesake =
          hidden ? Integer.valueOf(members.position()) : places.put(name, members.position());
      // A class and its parents may each have a private member of one name.
      while (namesake != null && php[at] == 'O') {
        name = "parent::" + name;
        work += name.length();
        checkLimits();
        namesake = places.put(name, namesake);
      }
    }
    if (list) {
      out.writeStartArray();
      for (int place : places.values()) {
        write(place);
      }
      out.writeEndArray();
    } else if (php[at] != 'O' || !wroteTime(members.className(), places)) {
      out.writeStartObject();
      for (Map.Entry<String, Integer> place : places.entrySet()) {
        out.writeFieldName(place.getKey());
        write(place.getValue());
      }
      out.writeEndObject();
    }
  }

  /**
   * Decoded as UTF-8, two binary keys could become one.
   *
   * @param previous the index of the value before the key, or {@code container} for the first
   */
  private String binaryName(int container, int previous, String decoded) {
    PhpScanner scanner = new PhpScanner(php, previous);
    if (previous == container) {
      scanner.open();
    } else {
      scanner.skip(0);
    }
    scanner.key();
    byte[] raw = Arrays.copyOfRange(php, scanner.from(), scanner.to());
    return isText(raw) ? decoded : "base64:" + Base64.getEncoder().encodeToString(raw);
  }

  /** Most classes write their data with {@code serialize()}. Any other data stays as it is. */
  private void serializable(int at) throws IOException {
    PhpScanner whole = new PhpScanner(php, at);
    whole.scalar();
    int brace = whole.to();
    while (php[brace] != '{') {
      brace++;
    }
    int end = whole.position() - 1;
    String value = asValue(brace + 1, end);
    work += end - brace;
    out.writeStartObject();
    out.writeStringField("class", text(at));
    out.writeFieldName(value == null ? "data" : "value");
    if (value == null) {
      string(Arrays.copyOfRange(php, brace + 1, end));
    } else {
      out.writeRawValue(value);
    }
    out.writeEndObject();
  }

  /** The data as JSON, if all of it is one value that can be read by itself. */
  private @Nullable String asValue(int from, int to) throws IOException {
    PhpToJson inner = new PhpToJson(php, depth + enclosing.size() + 1, uidsAsText);
    inner.work = work;
    PhpScanner scanner = new PhpScanner(php, from);
    try {
      scanner.skip(0);
      return scanner.position() == to ? new String(inner.json(from), UTF_8) : null;
    } catch (UnreadableException e) {
      if (e.reason() == Reason.TOO_LARGE) {
        throw e;
      }
      return null;
    } finally {
      work = inner.work + scanner.position() - from;
    }
  }

  private static boolean isCollection(@Nullable String className) {
    return "Illuminate\\Support\\Collection".equals(className)
        || "Illuminate\\Database\\Eloquent\\Collection".equals(className);
  }

  /** A {@code DateTime}, or a subclass such as Carbon, becomes ISO 8601 text with its offset. */
  private boolean wroteTime(@Nullable String className, Map<String, Integer> places)
      throws IOException {
    Integer date = places.get("date");
    Integer zone = places.get("timezone");
    if (date == null || zone == null || !places.containsKey("timezone_type")) {
      return false;
    }
    // Carbon's further members are settings and copies of the time. Another subclass's are data.
    if (!String.valueOf(className).contains("Carbon")
        && places.keySet().stream().filter(name -> !name.startsWith("dump")).count() > 3) {
      return false;
    }
    try {
      out.writeString(
          LocalDateTime.parse(text(date).replace(' ', 'T'))
              .atZone(ZoneId.of(text(zone)))
              .format(DateTimeFormatter.ISO_OFFSET_DATE_TIME));
      return true;
    } catch (DateTimeException e) {
      // A zone abbreviation, for example, names no single offset. The caller then writes the
      // members as they are.
      return false;
    }
  }

  private String text(int at) {
    PhpScanner scanner = new PhpScanner(php, at);
    scanner.scalar();
    return new String(php, scanner.from(), scanner.to() - scanner.from(), UTF_8);
  }

  private void scalar(int at) throws IOException {
    String text = text(at);
    switch (php[at]) {
      case 'N' -> out.writeNull();
      case 'b' -> out.writeBoolean(text.equals("1"));
      case 'E' -> out.writeString(text.substring(text.indexOf(':') + 1));
      case 's' -> string(new PhpValue(php, at).bytes());
      default -> number(text);
    }
  }

  /** What is not UTF-8 becomes an object, so that it cannot be bound to a string by mistake. */
  private void string(byte[] raw) throws IOException {
    if (isText(raw)) {
      out.writeString(new String(raw, UTF_8));
    } else {
      out.writeStartObject();
      out.writeStringField("base64", Base64.getEncoder().encodeToString(raw));
      out.writeEndObject();
    }
  }

  private static boolean isText(byte[] raw) {
    return Arrays.equals(new String(raw, UTF_8).getBytes(UTF_8), raw);
  }

  private void number(String text) throws IOException {
    if (NUMBER.matcher(text).matches()) {
      out.writeNumber(text);
    } else if (NOT_FINITE.containsKey(text)) {
      out.writeString(NOT_FINITE.get(text));
    } else {
      throw UnreadableException.malformed();
    }
  }
}
