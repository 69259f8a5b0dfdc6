package dev.turnout.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;

/** What must hold for any dead letter's body. Jazzer can drive it too, as its target class. */
public final class AnyLetter {
  private static final FailureMarks MARKS =
      new FailureMarks("Declined: \"5 €\", 100%", 3, Instant.parse("2026-01-02T03:04:05.678Z"));

  private AnyLetter() {}

  /** It can be read, and comes back from a worker's marks byte for byte. */
  public static void fuzzerTestOneInput(byte[] body) {
    FailureMarks.Unmarked foreign = FailureMarks.unmarkBody(body);
    FailureMarks.Unmarked own = FailureMarks.unmarkBody(MARKS.markBody(body));

    if (foreign.marks() == null) {
      assertThat(foreign.body()).isEqualTo(body);
    }
    assertThat(own.body()).isEqualTo(body);
    assertThat(own.marks()).isEqualTo(MARKS);
  }
}
