package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;

/** What must hold for any sample that `init` is given. Jazzer can drive it, as its target class. */
public final class AnySample {
  private AnySample() {}

  /** Each suggestion can be written in the file, and then finds a key in the sample. */
  public static void fuzzerTestOneInput(byte[] body) {
    FormatGuess.of(new PlainMessage(body, Map.of(), Map.of()), "orders")
        .ifPresent(
            guess -> {
              for (Locator key : guess.keys()) {
                assertThat(Readers.read(guess.format(), body, key.toString()).key()).isNotNull();
              }
            });
  }
}
