package dev.turnout.messages;

import org.jspecify.annotations.Nullable;

/** A value inside a JSON or {@code serialize()} document, decoded only when it is asked for. */
@FunctionalInterface
interface Value {
  enum Kind {
    MISSING,
    NULL,
    STRING,
    /** A number, a boolean or an enum case. */
    LITERAL,
    LIST,
    MAP
  }

  Value MISSING =
      new Value() {
        @Override
        public Value get(String step) {
          return this;
        }

        @Override
        public Kind kind() {
          return Kind.MISSING;
        }
      };

  /** A map whose only member is {@code value}. */
  static Value named(String name, Value value) {
    return step -> step.equals(name) ? value : MISSING;
  }

  /** A placeholder for an unreadable body, which throws only if a path leads into it. */
  static Value failing(Unreadable why) {
    return step -> {
      throw why;
    };
  }

  /** The member or element, or {@link #MISSING}. Throws {@link Unreadable}. */
  Value get(String step);

  default Kind kind() {
    return Kind.MAP;
  }

  /** A string's or literal's text; null for other kinds, and for what {@link Scalars} refuses. */
  default @Nullable String scalar() {
    return null;
  }

  /** A string's bytes, for a document inside a document. */
  default byte[] bytes() {
    throw Unreadable.malformed();
  }

  /** How many members or elements it has; 0 for other kinds. */
  default int size() {
    return 0;
  }

  /** Like {@link #scalar}, but never empty. */
  default @Nullable String text() {
    return Scalars.usable(scalar());
  }

  /** Whether it is there, and neither null, false nor empty. */
  default boolean isSet() {
    return size() > 0 || text() != null;
  }

  default Value last() {
    int size = size();
    return size == 0 ? MISSING : get(Integer.toString(size - 1));
  }
}
