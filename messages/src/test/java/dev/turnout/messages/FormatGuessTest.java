package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FormatGuessTest {
  static List<Captured> captured() throws IOException {
    return Captured.all();
  }

  @ParameterizedTest
  @MethodSource("captured")
  void findsTheFormatAndKeyOfWhatRealFrameworksSent(Captured sample) {
    FormatGuess guess = FormatGuess.of(sample.message(), "orders").orElseThrow();
    assertThat(guess.format()).isEqualTo(sample.format());
    if (!sample.expect().get("key").isNull()) {
      JobLayout layout = new JobLayout(guess.format(), guess.keys(), Map.of(), null, null);
      assertThat(new JobReader(layout).read(sample.message()).key())
          .isEqualTo(sample.expect().get("key").asText());
    }
  }

  @Test
  void prefersWhatTheQueueIsNamedAfterAndLeavesOutPlumbing() {
    String body =
        """
        {"id": 1, "job": "pay", "task": "x", "trace_id": "t", "paid": true, "userId": 2,
         "data": {"delivery": {"id": 3}}}""";
    FormatGuess guess = FormatGuess.of(PlainMessage.of(body), "deliveries.eu").orElseThrow();
    assertThat(guess.format()).isEqualTo(Format.JSON);
    assertThat(guess.keys())
        .map(Locator::toString)
        .containsExactly("data.delivery.id", "userId", "id");
  }

  @Test
  void suggestsNothingForWhatNoFormatReads() {
    assertThat(FormatGuess.of(PlainMessage.of("<order id='1'/>"), "orders")).isEmpty();
  }
}
