package dev.turnout.messages.formats;

import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.PhpValue;

/** Reads the values of Laravel's {@code Context}, each of which is serialized by itself. */
final class LaravelContext {
  private static final String MEMBER = "illuminate:log:context";

  private LaravelContext() {}

  /** The payload, with the values under its context's {@code data} and {@code hidden} decoded. */
  static EncodedValue decodedIn(EncodedValue payload) {
    return step ->
        step.equals(MEMBER)
            ? part -> name -> decoded(payload.get(MEMBER).get(part).get(name))
            : payload.get(step);
  }

  private static EncodedValue decoded(EncodedValue value) {
    return value.kind() == EncodedValue.Kind.STRING ? PhpValue.read(value.bytes()) : value;
  }
}
