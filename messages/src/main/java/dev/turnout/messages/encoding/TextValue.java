package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Text that needs no decoding, such as a header's value. */
public record TextValue(String scalar) implements EncodedValue {
  @Override
  public EncodedValue get(String step) {
    return MISSING;
  }

  @Override
  public Kind kind() {
    return Kind.STRING;
  }

  @Override
  public byte[] bytes() {
    return scalar.getBytes(UTF_8);
  }
}
