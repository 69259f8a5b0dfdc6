package dev.turnout.messages;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Short ways to read one message. */
public final class Readers {
  private Readers() {}

  public static JobReader reader(Format format, String... keys) {
    return new JobReader(new JobLayout(format, locators(keys), Map.of(), null, null));
  }

  static List<Locator> locators(String... keys) {
    return Stream.of(keys).map(Locator::parse).toList();
  }

  static Job read(Format format, String body, String... keys) {
    return reader(format, keys).read(PlainMessage.of(body));
  }

  static Job read(Format format, byte[] body, String... keys) {
    return reader(format, keys).read(new PlainMessage(body, Map.of(), Map.of()));
  }
}
