package dev.turnout.brokers.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedEntryParserTest {
  @Test
  void anyBytesReadBack() throws IOException {
    Random random = new Random(5);
    for (int round = 0; round < 100; round++) {
      byte[] input = new byte[random.nextInt(6000)];
      random.nextBytes(input);
      AnyEntries.fuzzerTestOneInput(input);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 7, 31, 32, 255, 256, 32_767, 65_535, 65_536})
  void lengthsAtTheEdgeOfEachFormReadBack(int length) throws IOException {
    AnyEntries.fuzzerTestOneInput("x".repeat(length).getBytes(UTF_8));
    AnyEntries.fuzzerTestOneInput(",".repeat(length).getBytes(UTF_8));
  }
}
