package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnout.messages.MessageLimits;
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
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final JsonGenerator out;
  private final Set<Integer> enclosing = new HashSet<>();
  private long work;

  private PhpToJson(byte[] php) throws IOException {
    this.php = php;
    out = JSON.createGenerator(bytes);
  }

  static byte[] of(byte[] php, int at) {
    try {
      PhpToJson json = new PhpToJson(php);
      json.write(at);
      json.out.close();
      return json.bytes.toByteArray();
    } catch (IOException e) {
      throw UnreadableException.malformed();
    }
  }

  private void write(int at) throws IOException {
    if (work > Math.min(MOST_WORK, 4096L * php.length)
        || bytes.size() > 2 * MessageLimits.BODY_BYTES
        || enclosing.size() > MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
    switch (ByteArrays.at(php, at)) {
      case 'r', 'R' -> {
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
    while (members.next()) {
      if (members.isProtected() && members.isNamed(ITEMS) && isCollection(members.className())) {
        write(members.position());
        return;
      }
      String name = members.name();
      list = list && name.equals(Integer.toString(places.size()));
      if (!members.isPrivateToParent() || !places.containsKey(name)) {
        places.put(name, members.position());
      }
    }
    if (list) {
      out.writeStartArray();
      for (int place : places.values()) {
        write(place);
      }
      out.writeEndArray();
    } else if (php[at] != 'O' || !wroteTime(places)) {
      out.writeStartObject();
      for (Map.Entry<String, Integer> place : places.entrySet()) {
        out.writeFieldName(place.getKey());
        write(place.getValue());
      }
      out.writeEndObject();
    }
  }

  private static boolean isCollection(@Nullable String className) {
    return "Illuminate\\Support\\Collection".equals(className)
        || "Illuminate\\Database\\Eloquent\\Collection".equals(className);
  }

  /** A {@code DateTime}, or a subclass such as Carbon, becomes ISO 8601 text with its offset. */
  private boolean wroteTime(Map<String, Integer> places) throws IOException {
    Integer date = places.get("date");
    Integer zone = places.get("timezone");
    if (date == null || zone == null || !places.containsKey("timezone_type")) {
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
      case 's' -> string(text, new PhpValue(php, at).bytes());
      case 'C' -> wrapped("class", text);
      default -> number(text);
    }
  }

  /** What is not UTF-8 becomes an object, so that it cannot be bound to a string by mistake. */
  private void string(String text, byte[] raw) throws IOException {
    if (Arrays.equals(text.getBytes(UTF_8), raw)) {
      out.writeString(text);
    } else {
      wrapped("base64", Base64.getEncoder().encodeToString(raw));
    }
  }

  private void wrapped(String name, String value) throws IOException {
    out.writeStartObject();
    out.writeStringField(name, value);
    out.writeEndObject();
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
