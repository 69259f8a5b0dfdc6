package dev.turnout.messages.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Format;
import dev.turnout.messages.PlainMessage;
import java.util.Base64;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReplayResetTest {
  private static final String CALL = "{\"task\":\"ship\",\"n\":1.10,%s}";

  static Stream<UnaryOperator<String>> celeryForms() {
    UnaryOperator<String> protocol2 =
        limits -> "{\"body\":\"W10=\",\"headers\":" + CALL.formatted(limits) + "}";
    return Stream.of(
        protocol2,
        limits -> base64(protocol2.apply(limits)),
        limits -> CALL.formatted(limits),
        limits ->
            "{\"body\":\"%s\",\"properties\":{\"body_encoding\":\"base64\"}}"
                .formatted(base64(CALL.formatted(limits))));
  }

  @ParameterizedTest
  @MethodSource("celeryForms")
  void aTaskLosesItsDeadlineAndRetriesAndNothingElse(UnaryOperator<String> form) {
    String fresh = form.apply("\"expires\":null,\"retries\":0");

    assertThat(Stream.of(form.apply("\"expires\":\"2099-01-01T00:00:00\",\"retries\":3"), fresh))
        .map(task -> new String(ReplayReset.body(Format.CELERY, PlainMessage.of(task)), UTF_8))
        .containsOnly(fresh);
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
