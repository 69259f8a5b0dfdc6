package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the serialized objects of ramsey/uuid and symfony/uid. Applications extend those classes,
 * so an object is known mostly by its one member.
 */
final class PhpUids {
  private static final Pattern TEXT =
      Pattern.compile("(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-7][0-9A-HJKMNP-TV-Z]{25}");
  private static final String RAMSEY = "Ramsey\\Uuid\\";
  private static final List<String> MARKS =
      List.of("\0*\0uid\"", RAMSEY, "\"bytes\"", "\":36:{", "\":16:{");

  /** Any 16 bytes could be a hash or an address, so the class must be named like OrderId. */
  private static final Pattern UUID_CLASS = Pattern.compile("(?i:[ug]uid)|I[dD]$");

  private static final int BINARY_BYTES = 16;

  private PhpUids() {}

  /** A quick test that rules out most documents. */
  static boolean mayOccurIn(byte[] php) {
    String text = new String(php, ISO_8859_1);
    return MARKS.stream().anyMatch(text::contains);
  }

  static boolean isRamseyClass(byte[] php, int nameFrom) {
    return ByteArrays.startsWith(php, nameFrom, RAMSEY);
  }

  /** The text of the value at that index, as PHP casts it; null unless it is a UUID or ULID. */
  static @Nullable String text(byte[] php, int at) {
    return switch (ByteArrays.at(php, at)) {
      case 'O' -> ofMember(php, new PhpMembers(php, at));
      case 'C' -> ofOwnBytes(php, at);
      default -> null;
    };
  }

  private static @Nullable String ofMember(byte[] php, PhpMembers members) {
    if (members.remaining() != 1 || !members.next() || !members.valueStartsWith("s:")) {
      return null;
    }
    String className = String.valueOf(members.className());
    boolean known =
        switch (members.name()) {
          case "uid" -> members.isProtected();
          case "bytes" -> true;
          case "string" -> className.startsWith(RAMSEY);
          default -> false;
        };
    return known ? ofStored(className, new PhpValue(php, members.position()).bytes()) : null;
  }

  /** Before PHP 7.4 and ramsey/uuid 4.2, these objects went through {@code Serializable}. */
  private static @Nullable String ofOwnBytes(byte[] php, int at) {
    PhpScanner scanner = new PhpScanner(php, at);
    scanner.scalar();
    int open = scanner.to();
    while (php[open] != '{') {
      open++;
    }
    return ofStored(
        new String(php, scanner.from(), scanner.to() - scanner.from(), ISO_8859_1),
        Arrays.copyOfRange(php, open + 1, scanner.position() - 1));
  }

  private static @Nullable String ofStored(String className, byte[] stored) {
    if (stored.length != BINARY_BYTES) {
      String text = new String(stored, ISO_8859_1);
      return TEXT.matcher(text).matches() ? text : null;
    }
    if (!UUID_CLASS.matcher(className).find()) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    long high = bytes.getLong();
    if (className.equals(RAMSEY + "Guid\\Guid")) {
      // A GUID stores each of its first three groups with the lowest byte first.
      long reversed = Long.reverseBytes(high);
      high = (reversed << 32) | ((reversed >>> 16) & 0xFFFF0000L) | (reversed >>> 48);
    }
    return new UUID(high, bytes.getLong()).toString();
  }
}
