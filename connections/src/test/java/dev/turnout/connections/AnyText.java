package dev.turnout.connections;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** What must hold for any text at all. Jazzer can drive it too, as its target class. */
public final class AnyText {
  private static final String SECRET = "s3cret";

  private AnyText() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    readOrRefused(() -> assertThat(OptionValues.duration(text).isNegative()).isFalse());
    readOrRefused(() -> assertThat(OptionValues.integer(text, 1, 100)).isBetween(1, 100));
    readOrRefused(() -> Url.parse(text).servers(1));
    if (!text.contains(SECRET)) {
      readOrRefused(
          () ->
              assertThat(Url.parse("amqp://app:" + SECRET + text + SECRET + "@rabbit/shop"))
                  .hasToString("amqp://app@rabbit/shop"));
    }
  }

  /** A subclass would be a library's own refusal, which quotes the text. */
  private static void readOrRefused(Runnable read) {
    try {
      read.run();
    } catch (IllegalArgumentException refused) {
      assertThat(refused)
          .isExactlyInstanceOf(IllegalArgumentException.class)
          .hasMessageNotContaining(SECRET);
    }
  }
}
