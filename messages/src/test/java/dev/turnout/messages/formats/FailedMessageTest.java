package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Format;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailedMessageTest {
  @Test
  void laravelsCountAndPassedDeadlineGoAndEveryOtherByteStays() {
    String payload =
        "{\"data\":{\"attempts\":7,\"n\":\"Zoë\\/\"}, \"retryUntil\":%s,\"big\":1.10,\"attempts\": %s}";

    FailedMessage failure = laravel(payload.formatted(1700000000, 12));

    assertThat(new String(failure.body(), UTF_8)).isEqualTo(payload.formatted("null", 0));
    assertThat(failure.attempts()).isEqualTo(13);
    assertThat(laravel(payload.formatted(99999999999L, 0)).body())
        .asString(UTF_8)
        .isEqualTo(payload.formatted(99999999999L, 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"attempts\":3", "O:1:\"A\":0:{}", "[]", "not base64"})
  void whatCannotBeReadStaysAsItIs(String text) {
    byte[] body = text.getBytes(UTF_8);
    for (Format format : Format.values()) {
      assertThat(FailedMessage.read(format, body, Map.of()))
          .isEqualTo(new FailedMessage(body, Map.of(), null, null, null, null));
    }
  }

  private static FailedMessage laravel(String payload) {
    return FailedMessage.read(Format.LARAVEL, payload.getBytes(UTF_8), Map.of());
  }
}
