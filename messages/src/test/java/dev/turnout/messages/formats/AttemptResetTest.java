package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Format;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.PlainMessage;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AttemptResetTest {
  private static final String STAMP = SymfonyFormat.STAMP_HEADER + SymfonyFormat.REDELIVERY;

  @ParameterizedTest
  @CsvSource({"LARAVEL, attempts, 0", "SIDEKIQ, retry_count, null", "CELERY, retries, 0"})
  void onlyTheCountInTheBodyChanges(Format format, String member, String fresh) {
    String body =
        "{\"data\":{\"%1$s\":7,\"n\":\"Zoë\\/\"}, \"retryUntil\":1,\"%1$s\": %2$s ,\"big\":1.10}";

    MessageEdit revision = AttemptReset.reset(format, PlainMessage.of(body.formatted(member, 12)));

    assertThat(revision.body()).asString(UTF_8).isEqualTo(body.formatted(member, fresh));
    assertThat(AttemptReset.reset(format, PlainMessage.of(body.formatted(member, fresh)))).isNull();
    assertThat(AttemptReset.reset(Format.JSON, PlainMessage.of(body.formatted(member, 12))))
        .isNull();
  }

  @Test
  void aCountInAHeaderGoesUnlessItIsZero() {
    assertThat(restore(Format.CELERY, Map.of("task", "t", "retries", "2")).removed())
        .containsExactly("retries");
    assertThat(restore(Format.CELERY, Map.of("task", "t", "retries", "0"))).isNull();
    assertThat(restore(Format.LARAVEL, Map.of("laravel", "{attempts=10}")).removed())
        .containsExactly("laravel");
    assertThat(restore(Format.LARAVEL, Map.of("laravel", "{attempts=0}"))).isNull();
    assertThat(
            restore(Format.SYMFONY, Map.of("type", "T", STAMP, "[{\"retryCount\":2}]")).removed())
        .containsExactly(STAMP);
  }

  @Test
  void symfonysRetriesAreEmptiedInTheAttributeThatSqsPacksThemIn() {
    String packed = "{\"" + STAMP.replace("\\", "\\\\") + "\":\"%s\",\"other\":\"é\"}";
    String tried = packed.formatted("[{\\\"retryCount\\\":2}]");

    assertThat(
            restore(Format.SYMFONY, Map.of("type", "T", SymfonyFormat.SQS_HEADERS, tried))
                .changed())
        .isEqualTo(Map.of(SymfonyFormat.SQS_HEADERS, packed.formatted("[]")));
  }

  @Test
  void twoEqualSymfonyJobsStayDistinct() {
    String wrapper = "{\"body\":\"{}\",\"headers\":{\"type\":\"T\"%s},\"uniqid\":\"7\"}";
    String stamp =
        ",\""
            + SymfonyFormat.STAMP_HEADER.replace("\\", "\\\\")
            + SymfonyFormat.REDELIVERY.replace("\\", "\\\\")
            + "\":\"[{\\\"retryCount\\\":2}]\"";

    assertThat(AttemptReset.reset(Format.SYMFONY, PlainMessage.of(wrapper.formatted(stamp))).body())
        .asString(UTF_8)
        .isEqualTo(wrapper.formatted(""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"attempts\":3",
        "O:1:\"A\":0:{}",
        "[]",
        "{\"body\":\"{}\",\"headers\":[],\"uniqid\":\"1\"}"
      })
  void whatHasNoReadableCountStaysAsItIs(String body) {
    for (Format format : Format.values()) {
      assertThat(AttemptReset.reset(format, PlainMessage.of(body))).isNull();
    }
  }

  private static MessageEdit restore(Format format, Map<String, String> headers) {
    return AttemptReset.reset(format, new PlainMessage("{}".getBytes(UTF_8), headers, Map.of()));
  }
}
