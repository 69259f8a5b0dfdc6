package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value in {@code serialize()} text. A look-up reads only as far as the member it wants. */
public final class PhpValue implements EncodedValue {
  /** The properties in which Eloquent models and Laravel collections keep their data. */
  private static final List<byte[]> HOLDERS =
      Stream.of("attributes", "relations", "items").map(name -> name.getBytes(UTF_8)).toList();

  private final byte[] php;
  private final int at;

  PhpValue(byte[] php, int at) {
    this.php = php;
    this.at = at;
  }

  public static PhpValue read(byte[] php) {
    int start = ByteArrays.start(php);
    int end = ByteArrays.end(php);
    PhpValue root = new PhpValue(php, start);
    // Look-ups stop early, so only this check of the last byte notices most truncated bodies.
    if (start >= end || php[end - 1] != (root.hasMembers() ? '}' : ';')) {
      throw UnreadableException.malformed();
    }
    return root;
  }

  @Override
  public EncodedValue get(String step) {
    if (!hasMembers()) {
      return MISSING;
    }
    byte[] name = step.getBytes(UTF_8);
    int inParent = -1;
    EncodedValue held = MISSING;
    for (PhpMembers members = members(); members.next(); ) {
      if (members.isNamed(name)) {
        if (!members.isPrivateToParent()) {
          return valueAt(members.position());
        }
        inParent = members.position();
      } else if (held.kind() == Kind.MISSING && isHolder(members)) {
        held = valueAt(members.position()).get(step);
      }
    }
    return inParent >= 0 ? valueAt(inParent) : held;
  }

  private static boolean isHolder(PhpMembers members) {
    return members.isProtected()
        && members.valueStartsWith("a:")
        && HOLDERS.stream().anyMatch(members::isNamed);
  }

  /** Throws {@link UnreadableException} unless this is an array or an object. */
  public PhpMembers members() {
    if (!hasMembers()) {
      throw UnreadableException.malformed();
    }
    return new PhpMembers(php, at);
  }

  /** The value at that index. Resolving a back-reference costs a pass from the start. */
  private PhpValue valueAt(int start) {
    int position = start;
    for (char reference : new char[] {'R', 'r'}) {
      if (ByteArrays.at(php, position) == reference) {
        position = PhpScanner.target(php, ByteArrays.start(php), position);
      }
    }
    return new PhpValue(php, position);
  }

  /** The class of a value that is a PHP object; null for any other. */
  public static @Nullable String classOf(EncodedValue value) {
    return value instanceof PhpValue found && found.tag() == 'O'
        ? found.members().className()
        : null;
  }

  @Override
  public Kind kind() {
    return switch (tag()) {
      case 'N' -> Kind.NULL;
      case 's' -> Kind.STRING;
      case 'i', 'd', 'b', 'E' -> Kind.LITERAL;
      case 'a' -> Kind.LIST;
      case 'O', 'C' -> Kind.MAP;
      default -> throw UnreadableException.malformed();
    };
  }

  @Override
  public @Nullable String scalar() {
    Kind kind = kind();
    if (kind != Kind.STRING && kind != Kind.LITERAL) {
      return null;
    }
    PhpScanner content = content();
    if (tag() == 'i' || tag() == 'd') {
      return Scalars.number(php, content.from(), content.to());
    }
    if (tag() == 'b') {
      return php[content.from()] == '1' ? Scalars.TRUE : Scalars.FALSE;
    }
    String text = Scalars.string(php, content.from(), content.to());
    // An enum is written as Class:Case.
    return tag() == 'E' && text != null ? text.substring(text.indexOf(':') + 1) : text;
  }

  @Override
  public byte[] bytes() {
    if (tag() != 's') {
      throw UnreadableException.malformed();
    }
    PhpScanner content = content();
    return Arrays.copyOfRange(php, content.from(), content.to());
  }

  @Override
  public int size() {
    return hasMembers() ? members().remaining() : 0;
  }

  @Override
  public EncodedValue unwrapped() {
    String uid = PhpUids.text(php, at);
    return uid == null ? this : new TextValue(uid);
  }

  @Override
  public byte[] toJson() {
    return PhpToJson.of(php, at, /* uidsAsText= */ false);
  }

  @Override
  public byte[] toPlainJson() {
    return PhpToJson.of(php, at, /* uidsAsText= */ true);
  }

  /** False if {@link #toPlainJson} certainly equals {@link #toJson}. */
  public boolean mayHoldUids() {
    return PhpUids.mayOccurIn(php);
  }

  private PhpScanner content() {
    PhpScanner scanner = new PhpScanner(php, at);
    scanner.scalar();
    return scanner;
  }

  private boolean hasMembers() {
    return tag() == 'a' || tag() == 'O';
  }

  private byte tag() {
    return ByteArrays.at(php, at);
  }
}
