package dev.turnout.shadowwriter.outcomes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedLinesTest {
  @ParameterizedTest
  @ValueSource(strings = {"laravel-hook.jsonl", "laravel-hook.log"})
  void aDamagedLineIsAnOutcomeOrBad(String name) throws IOException {
    byte[] file;
    try (InputStream in = getClass().getResourceAsStream("/outcomes/" + name)) {
      file = in.readNBytes(1500);
    }
    Random random = new Random(1);
    for (int run = 0; run < 300; run++) {
      byte[] damaged = file.clone();
      for (int i = 0; i < 3; i++) {
        damaged[random.nextInt(file.length)] =
            run % 2 == 0 ? file[random.nextInt(file.length)] : (byte) random.nextInt();
      }
      AnyLines.fuzzerTestOneInput(damaged);
    }
  }

  @Test
  void utf16IsNeverTakenForAnOutcome() {
    String line = "{\"outcome\":\"failed\",\"rows\":{\"t\":[{}]}}";

    byte[] wide = line.getBytes(StandardCharsets.UTF_16LE);

    assertThatThrownBy(() -> new OutcomeParser(ZoneOffset.UTC).parse(wide, 0, wide.length, 0, 0))
        .hasMessageContaining("UTF-8");
  }
}
