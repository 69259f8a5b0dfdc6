package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in JSON text. Selected members are known from the first pass; others need another. */
public final class JsonValue implements EncodedValue {
  /** Bounds the cost of a path that ends at a large object, which cannot be a key. */
  private static final int MOST_WRAPPED_BYTES = 64 << 10;

  private final JsonScanner pass;
  private final JsonSelection selected;

  private JsonValue(JsonScanner pass, JsonSelection selected) {
    this.pass = pass;
    this.selected = selected;
  }

  /** Throws {@link UnreadableException} unless the bytes are one whole JSON value. */
  public static EncodedValue read(byte[] json, JsonSelection selection) {
    JsonScanner pass = new JsonScanner(json, selection);
    if (ByteArrays.skipSpace(json, pass.scan(ByteArrays.start(json), selection, 0))
        != json.length) {
      throw UnreadableException.malformed();
    }
    return new JsonValue(pass, selection);
  }

  @Override
  public EncodedValue get(String step) {
    JsonSelection child = selected.child(step);
    if (child != null) {
      return pass.end(child) == 0 ? MISSING : new JsonValue(pass, child);
    }
    return isContainer() ? rescan(JsonSelection.of(List.of(List.of(step)))).get(step) : MISSING;
  }

  @Override
  public Kind kind() {
    return switch (first()) {
      case '{' -> Kind.MAP;
      case '[' -> Kind.LIST;
      case '"' -> Kind.STRING;
      case 'n' -> Kind.NULL;
      default -> Kind.LITERAL;
    };
  }

  @Override
  public @Nullable String scalar() {
    return switch (first()) {
      case '{', '[', 'n' -> null;
      case 't' -> Scalars.TRUE;
      case 'f' -> Scalars.FALSE;
      case '"' -> string();
      default -> Scalars.number(pass.json(), pass.start(selected), pass.end(selected));
    };
  }

  @Override
  public byte[] bytes() {
    if (first() != '"') {
      throw UnreadableException.malformed();
    }
    return JsonStrings.decode(pass.json(), pass.start(selected) + 1, pass.end(selected) - 1);
  }

  @Override
  public int size() {
    return isContainer() ? rescan(JsonSelection.NOTHING).pass.lastSize() : 0;
  }

  @Override
  public EncodedValue unwrapped() {
    if (first() != '{' || pass.end(selected) - pass.start(selected) > MOST_WRAPPED_BYTES) {
      return this;
    }
    return read(toPlainJson(), JsonSelection.NOTHING);
  }

  /** The member of an object that has exactly one; otherwise {@link #MISSING}. */
  public EncodedValue onlyMember() {
    if (first() != '{' || size() != 1) {
      return MISSING;
    }
    int from = ByteArrays.skipSpace(pass.json(), pass.start(selected) + 1) + 1;
    byte[] name = JsonStrings.decode(pass.json(), from, JsonStrings.close(pass.json(), from));
    return get(new String(name, UTF_8));
  }

  @Override
  public byte[] toJson() {
    return source();
  }

  /** This value's own JSON text. */
  public byte[] source() {
    return Arrays.copyOfRange(pass.json(), pass.start(selected), pass.end(selected));
  }

  private @Nullable String string() {
    int from = pass.start(selected) + 1;
    int to = pass.end(selected) - 1;
    if (JsonStrings.special(pass.json(), from) == to) {
      return Scalars.string(pass.json(), from, to);
    }
    byte[] decoded = bytes();
    return Scalars.string(decoded, 0, decoded.length);
  }

  private JsonValue rescan(JsonSelection selection) {
    JsonScanner another = new JsonScanner(pass.json(), selection);
    another.scan(pass.start(selected), selection, 0);
    return new JsonValue(another, selection);
  }

  private boolean isContainer() {
    return first() == '{' || first() == '[';
  }

  private byte first() {
    return pass.json()[pass.start(selected)];
  }
}
