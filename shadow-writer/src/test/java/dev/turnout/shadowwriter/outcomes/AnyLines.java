package dev.turnout.shadowwriter.outcomes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.turnout.store.blocks.ReportedOutcome;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;

/** What must hold for any outcome file at all. Jazzer can drive it too, as its target class. */
public final class AnyLines {
  private static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
  private static final long ARRIVED = 1_800_000_000_000L;
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private AnyLines() {}

  public static void fuzzerTestOneInput(byte[] file) throws IOException {
    OutcomeParser parser = new OutcomeParser(ZONE);
    LineReader lines = new LineReader(new ByteArrayInputStream(file), 0);
    long end = 0;
    while (lines.next()) {
      assertThat(lines.offset()).isEqualTo(end);
      end = lines.endOffset();
      if (!lines.blank()) {
        ReportedOutcome outcome = parse(parser, lines);
        ReportedOutcome alone = parse(new OutcomeParser(ZONE), lines);
        assertThat(facts(outcome)).as("the line without those before it").isEqualTo(facts(alone));
        if (outcome != null) {
          check(outcome);
        }
      }
    }
    assertThat(end).isEqualTo(file.length);
  }

  private static ReportedOutcome parse(OutcomeParser parser, LineReader line) {
    try {
      return parser.parse(line.bytes(), line.from(), line.to(), ARRIVED, 0);
    } catch (BadLineException bad) {
      assertThat(bad.why()).hasSizeLessThan(200);
      return null;
    }
  }

  private static List<Long> facts(ReportedOutcome outcome) {
    return outcome == null ? List.of() : List.of(outcome.time(), outcome.fingerprint());
  }

  private static void check(ReportedOutcome outcome) throws IOException {
    assertThat(LogTimeParser.isPlausible(outcome.time())).isTrue();
    checkIsOneValue(outcome.rows(), JsonToken.START_OBJECT);
    checkIsOneValue(outcome.effects(), JsonToken.START_ARRAY);
  }

  private static void checkIsOneValue(byte[] cut, JsonToken opening) throws IOException {
    if (cut.length > 0) {
      try (JsonParser json = JSON.createParser(cut)) {
        assertThat(json.nextToken()).isEqualTo(opening);
        assertThat(json.skipChildren().nextToken()).isNull();
      }
    }
  }
}
