package dev.turnout.brokers;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FailureMarksTest {

  private static final List<String> PIECES =
      List.of(
          "{",
          "}",
          ",",
          ", ",
          " ",
          "\n",
          "\"",
          "%",
          "%zz",
          "\u00ff",
          "\0",
          "x-turnout-failure: ",
          "\"x-turnout-failure\":",
          "\"x-turnout-failure\": \"",
          "3 2026-01-02T03:04:05Z a",
          "3 2026-13-45T03:04:05Z a",
          "9999999999 ");

  @Test
  void anyBodyCanBeReadAndComesBackFromItsMarksByteForByte() {
    Random random = new Random(7);
    for (int round = 0; round < 20_000; round++) {
      byte[] body =
          random
              .ints(random.nextInt(8), 0, PIECES.size())
              .mapToObj(PIECES::get)
              .collect(Collectors.joining())
              .getBytes(StandardCharsets.ISO_8859_1);

      AnyLetter.fuzzerTestOneInput(body);
    }
  }
}
