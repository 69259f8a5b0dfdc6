package dev.turnout.messages;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in JSON text. Selected members are known from the first pass; others need another. */
final class JsonValue implements Value {
  private final JsonScanner pass;
  private final Selection selected;

  private JsonValue(JsonScanner pass, Selection selected) {
    this.pass = pass;
    this.selected = selected;
  }

  /** Throws {@link Unreadable} unless the bytes are one whole JSON value. */
  static Value read(byte[] json, Selection selection) {
    JsonScanner pass = new JsonScanner(json, selection);
    if (Bytes.skipSpace(json, pass.scan(Bytes.start(json), selection, 0)) != json.length) {
      throw Unreadable.malformed();
    }
    return new JsonValue(pass, selection);
  }

  @Override
  public Value get(String step) {
    Selection child = selected.child(step);
    if (child != null) {
      return pass.end(child) == 0 ? MISSING : new JsonValue(pass, child);
    }
    return isContainer() ? again(Selection.of(List.of(List.of(step)))).get(step) : MISSING;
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
      throw Unreadable.malformed();
    }
    return JsonStrings.decode(pass.json(), pass.start(selected) + 1, pass.end(selected) - 1);
  }

  @Override
  public int size() {
    return isContainer() ? again(Selection.NOTHING).pass.lastSize() : 0;
  }

  /** This value's own JSON text. */
  byte[] source() {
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

  private JsonValue again(Selection selection) {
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
