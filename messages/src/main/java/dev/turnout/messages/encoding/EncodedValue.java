package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** A value inside a JSON or {@code serialize()} document, decoded only when it is asked for. */
@FunctionalInterface
public interface EncodedValue {
  enum Kind {
    MISSING,
    NULL,
    STRING,
    /** A number, a boolean or an enum case. */
    LITERAL,
    LIST,
    MAP
  }

  EncodedValue MISSING =
      new EncodedValue() {
        @Override
        public EncodedValue get(String step) {
          return this;
        }

        @Override
        public Kind kind() {
          return Kind.MISSING;
        }

        @Override
        public byte[] toJson() {
          return "null".getBytes(UTF_8);
        }
      };

  /** A map whose only member is {@code value}. */
  static EncodedValue named(String name, EncodedValue value) {
    return step -> step.equals(name) ? value : MISSING;
  }

  /** A placeholder for an unreadable body, which throws only if a path leads into it. */
  static EncodedValue failing(UnreadableException why) {
    return step -> {
      throw why;
    };
  }

  /** The member or element, or {@link #MISSING}. Throws {@link UnreadableException}. */
  EncodedValue get(String step);

  default Kind kind() {
    return Kind.MAP;
  }

  /** A string's or literal's text; null for other kinds, and for what {@link Scalars} refuses. */
  default @Nullable String scalar() {
    return null;
  }

  /** A string's bytes, for a document inside a document. */
  default byte[] bytes() {
    throw UnreadableException.malformed();
  }

  /** How many members or elements it has; 0 for other kinds. */
  default int size() {
    return 0;
  }

  /** The value that this object only wraps, such as a UUID's text; otherwise this. */
  default EncodedValue unwrapped() {
    return this;
  }

  /** This value as JSON, with its objects as the producer wrote them. */
  default byte[] toJson() {
    throw UnreadableException.malformed();
  }

  /** Like {@link #toJson}, with every value in it {@link #unwrapped}. */
  default byte[] toPlainJson() {
    return TypedJson.plain(toJson(), /* ownTypes= */ true);
  }

  /** Like {@link #scalar}, but never empty. */
  default @Nullable String text() {
    return Scalars.usable(scalar());
  }

  /** Whether it is there, and neither null, false nor empty. */
  default boolean isSet() {
    return size() > 0 || text() != null;
  }

  default EncodedValue last() {
    int size = size();
    return size == 0 ? MISSING : get(Integer.toString(size - 1));
  }
}
