package dev.turnout.messages.encoding;

import dev.turnout.messages.MessageLimits;

/**
 * Scans the text of PHP's {@code serialize()} without building objects. Strings are skipped by
 * their length in bytes, so their content is never mistaken for a field.
 */
final class PhpScanner {
  private final byte[] php;
  private int at;

  /** Where the last string or class name starts and ends. */
  private int from;

  private int to;

  /** How many more values come before the one that a back-reference names; negative for none. */
  private long untilTarget = -1;

  PhpScanner(byte[] php, int at) {
    this.php = php;
    this.at = at;
  }

  /** The index of the value that a back-reference names, where the one at {@code root} is 1. */
  static int target(byte[] php, int root, int reference) {
    PhpScanner scanner = new PhpScanner(php, reference + 2);
    scanner.untilTarget = scanner.length(';') - 1L;
    scanner.at = root;
    if (scanner.skip(0) || scanner.at >= reference) {
      throw UnreadableException.malformed();
    }
    return scanner.at;
  }

  int position() {
    return at;
  }

  int from() {
    return from;
  }

  int to() {
    return to;
  }

  /** Skips one value. Returns false when it stopped at a back-reference's target instead. */
  boolean skip(int depth) {
    byte tag = ByteArrays.at(php, at);
    // PHP numbers every value except an R reference. Array keys are not numbered.
    if (untilTarget >= 0 && tag != 'R' && untilTarget-- == 0) {
      return false;
    }
    if (tag != 'a' && tag != 'O') {
      scalar();
      return true;
    }
    if (depth >= MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
    for (int members = open(); members > 0; members--) {
      key();
      if (!skip(depth + 1)) {
        return false;
      }
    }
    expect('}');
    return true;
  }

  /** Enters an array or object and returns its size. An object's class is then at from..to. */
  int open() {
    boolean object = php[at++] == 'O';
    expect(':');
    if (object) {
      quoted(':');
    }
    int size = length(':');
    expect('{');
    return size;
  }

  /** Skips a member's key, which is then at from..to. */
  void key() {
    byte tag = ByteArrays.at(php, at);
    if (tag != 's' && tag != 'i') {
      throw UnreadableException.malformed();
    }
    scalar();
  }

  /** Skips a value that has no members. Its content is then at from..to. */
  void scalar() {
    byte tag = ByteArrays.at(php, at++);
    if (tag == 'N') {
      expect(';');
      return;
    }
    expect(':');
    switch (tag) {
      case 's', 'E' -> quoted(';');
      case 'i', 'd', 'b', 'r', 'R' -> bare();
      case 'C' -> custom();
      default -> throw UnreadableException.malformed();
    }
  }

  private void quoted(char terminator) {
    int length = length(':');
    int open = at;
    int close = open + length + 1;
    if (close + 1 >= php.length
        || php[open] != '"'
        || php[close] != '"'
        || php[close + 1] != terminator) {
      throw UnreadableException.malformed();
    }
    from = open + 1;
    to = close;
    at = close + 2;
  }

  private void bare() {
    from = at;
    while (ByteArrays.at(php, at) != ';') {
      if (ByteArrays.at(php, at++) < '+') {
        throw UnreadableException.malformed();
      }
    }
    to = at++;
  }

  /** Skips an object that wrote its own bytes through PHP's {@code Serializable}. */
  private void custom() {
    quoted(':');
    if (untilTarget >= 0 && !PhpUids.isRamseyClass(php, from)) {
      // Those bytes may hold numbered values, and only the class knows how many.
      throw UnreadableException.malformed();
    }
    int length = length(':');
    expect('{');
    at += length;
    expect('}');
  }

  /** A length or count. Neither can exceed the document's size, so no index overflows. */
  private int length(char terminator) {
    int end = at;
    int length = 0;
    byte b = ByteArrays.at(php, end);
    for (; ByteArrays.isDigit(b) && length <= php.length; b = ByteArrays.at(php, ++end)) {
      length = length * 10 + b - '0';
    }
    if (end == at || b != terminator || length > php.length) {
      throw UnreadableException.malformed();
    }
    at = end + 1;
    return length;
  }

  private void expect(char token) {
    if (ByteArrays.at(php, at++) != token) {
      throw UnreadableException.malformed();
    }
  }
}
