package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Iterates over a PHP array's or object's members, by their names in the PHP source. */
public final class PhpMembers {
  private final byte[] php;
  private final PhpScanner scanner;
  private final boolean object;
  private final int classFrom;
  private final int classTo;
  private int remaining;
  private boolean started;
  private int nameFrom;

  PhpMembers(byte[] php, int at) {
    this.php = php;
    scanner = new PhpScanner(php, at);
    object = php[at] == 'O';
    remaining = scanner.open();
    classFrom = scanner.from();
    classTo = scanner.to();
  }

  int remaining() {
    return remaining;
  }

  @Nullable String className() {
    return object ? Scalars.string(php, classFrom, classTo) : null;
  }

  public boolean next() {
    if (remaining == 0) {
      return false;
    }
    if (started) {
      scanner.skip(1);
    }
    started = true;
    remaining--;
    scanner.key();
    nameFrom = scanner.from();
    // A protected name is written \0*\0name, and a private one \0Declaring\Class\0name.
    if (object && php[nameFrom] == 0) {
      nameFrom = scanner.to();
      while (php[nameFrom - 1] != 0) {
        nameFrom--;
      }
    }
    return true;
  }

  String name() {
    return new String(php, nameFrom, scanner.to() - nameFrom, UTF_8);
  }

  public boolean isNamed(byte[] name) {
    return ByteArrays.equal(php, nameFrom, scanner.to(), name);
  }

  boolean isProtected() {
    return nameFrom == scanner.from() + 3 && php[nameFrom - 2] == '*';
  }

  /** Whether the member is private to a parent class. The object may then have its own too. */
  boolean isPrivateToParent() {
    return nameFrom > scanner.from() + 1
        && !isProtected()
        && !Arrays.equals(php, scanner.from() + 1, nameFrom - 1, php, classFrom, classTo);
  }

  /** Whether the current member's value starts with this text. */
  public boolean valueStartsWith(String start) {
    return ByteArrays.startsWith(php, position(), start);
  }

  /** The index of the current member's value. */
  public int position() {
    return scanner.position();
  }
}
