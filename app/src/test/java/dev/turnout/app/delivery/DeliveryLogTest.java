package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.BadLineException;
import dev.turnout.shadowwriter.outcomes.OutcomeParser;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.JobDisposition;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryLogTest {
  private record FirstClaim(Message message, int attempt, boolean isLost) implements Claim {}

  private final List<String> lines = new ArrayList<>();
  private final DeliveryLog log =
      new DeliveryLog(
          "orders",
          Side.SHADOW,
          Clock.systemUTC(),
          line -> lines.add(new String(line, UTF_8)),
          new SimpleMeterRegistry());

  private String line(JobDisposition next, String errorType, String body) {
    ClaimedJob job =
        new ClaimedJob(
            new FirstClaim(PlainMessage.of("{}"), 1, false), new Job("pay", "m-1", 1, "7", null));
    Answer answer =
        body == null
            ? null
            : new Answer(200, MultiMap.caseInsensitiveMultiMap(), Buffer.buffer(body));
    log.add(new DeliveryLog.Attempt(job, next, errorType, errorType, answer, null, 1000, false));
    return lines.get(lines.size() - 1);
  }

  @Test
  void passesOnTheReportWithEveryDigitAndNothingElse() {
    String body =
        """
         {"rows": {"a": [{"n": 0.10000000000000000000010}]}, "changes": "{}", "version": 1.10,
          "effects": [{"type": "mail"}], "message_id": "other", "live_queue": "q"}""";
    assertThat(line(JobDisposition.DONE, null, body))
        .contains(
            "\"message_id\":\"m-1\"",
            "\"rows\":{\"a\":[{\"n\":0.10000000000000000000010}]}",
            "\"changes\":\"{}\"",
            "\"effects\":[{\"type\":\"mail\"}]",
            "\"version\":\"1.10\"")
        .doesNotContain("other", "live_queue", "\n");
  }

  @Test
  void aRetryKeepsItsEffectsAndATimeoutGetsTheLastVersion() {
    JobDisposition again = new JobDisposition.Again(Duration.ZERO, false);
    String body =
        "{\"version\":\"2\",\"effects\":[{\"type\":\"mail\"}],\"rows\":{\"a\":[]},\"error_type\":\"Busy\"}";
    assertThat(line(again, "HTTP 500", body)).contains("mail", "Busy").doesNotContain("rows");
    assertThat(line(again, "Timeout", null)).contains("\"version\":\"2\"", "\"outcome\":\"retry\"");
  }

  private ReportedOutcome stored(JobDisposition next, String errorType, String body)
      throws BadLineException {
    byte[] line = line(next, errorType, body).getBytes(UTF_8);
    return new OutcomeParser(ZoneOffset.UTC).parse(line, 0, line.length, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "\"\"", "false", "null", "[]", "{}"})
  void anEmptyValueOfAnyShapeReportsNothing(String value) throws BadLineException {
    String body = "{\"rows\":%s,\"effects\":%<s,\"changes\":%<s}".formatted(value);
    ReportedOutcome success = stored(JobDisposition.DONE, null, body);
    ReportedOutcome failure = stored(new JobDisposition.Dead("bad"), "HTTP 422", body);

    assertThat(success.result()).isEqualTo(AttemptResult.SUCCESS);
    assertThat(failure.result()).isEqualTo(AttemptResult.FAILED);
    assertThat(List.of(success, failure))
        .flatMap(ReportedOutcome::rows, ReportedOutcome::effects, ReportedOutcome::changes)
        .containsOnly(new byte[0]);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"type\":\"mail\"}", "\"charged card\"", "1", "true"})
  void aSuccessKeepsAnEffectOutsideAListAndAFailureDoesNot(String value) throws BadLineException {
    String body = "{\"effects\":" + value + "}";

    assertThat(stored(JobDisposition.DONE, null, body).effects())
        .asString(UTF_8)
        .isEqualTo("[" + value + "]");
    assertThat(stored(new JobDisposition.Dead("bad"), "HTTP 422", body).effects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[{\"table\":\"refunds\"}]", "3", "\"refunded\""})
  void misshapenRowsAreNoSuccessThatWroteNothing(String value) throws BadLineException {
    String body = "{\"rows\":" + value + "}";

    assertThatThrownBy(() -> stored(JobDisposition.DONE, null, body))
        .isInstanceOf(BadLineException.class);
    assertThat(stored(new JobDisposition.Dead("bad"), "HTTP 422", body).result())
        .isEqualTo(AttemptResult.FAILED);
  }

  @Test
  void anOversizedReportIsNoEmptyOne() {
    String body = "{\"effects\":[],\"more\":\"" + "x".repeat(Answer.MOST_BYTES) + "\"}";
    assertThat(line(JobDisposition.DONE, null, body))
        .contains("unreadable_answer")
        .doesNotEndWith("}");
  }

  @Test
  void readsRetryAfterInBothForms() {
    String inAnHour =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            Instant.now().plusSeconds(3600).atOffset(ZoneOffset.UTC));
    assertThat(retryAfter(inAnHour)).isBetween(Duration.ofMinutes(55), Duration.ofHours(1));
    assertThat(retryAfter("120")).hasMinutes(2);
    assertThat(retryAfter("5.5")).hasSeconds(6);
    assertThat(retryAfter("1799000000000")).hasDays(1);
    assertThat(retryAfter("soon")).isZero();
  }

  private static Duration retryAfter(String text) {
    MultiMap headers = MultiMap.caseInsensitiveMultiMap().add("retry-after", text);
    return new Answer(503, headers, Buffer.buffer()).retryAfter();
  }
}
