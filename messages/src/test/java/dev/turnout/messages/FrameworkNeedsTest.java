package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.formats.TimeLimits;
import dev.turnout.testkit.TestJson;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the reader makes of locks, groups, time limits and retries under a new id. */
class FrameworkNeedsTest {
  @ParameterizedTest
  @CsvSource({
    "laravel-13-debounced, LARAVEL, DEBOUNCED",
    "laravel-13-plain, LARAVEL,",
    "symfony-7.4-deduplicated, SYMFONY, UNIQUE",
    "symfony-7.4-deduplicated-json, SYMFONY, UNIQUE"
  })
  void findsTheLocksInCapturedMessages(String name, Format format, Reason reason)
      throws IOException {
    Job job = Readers.read(format, captured(name), "orderId");

    assertThat(job.key()).isEqualTo("7");
    assertThat(job.obstacle()).isEqualTo(reason);
  }

  @Test
  void findsTheOwnerOfAUniqueLock() throws IOException {
    String job =
        captured("laravel-13-plain").replace("LockOwner\\\";s:0:\\\"", "LockOwner\\\";s:1:\\\"a");

    assertThat(Readers.read(Format.LARAVEL, job, "orderId").obstacle()).isEqualTo(Reason.UNIQUE);
  }

  private String captured(String name) throws IOException {
    try (InputStream file = getClass().getResourceAsStream("/locks.json")) {
      return TestJson.parse(new String(file.readAllBytes(), UTF_8)).get(name).asText();
    }
  }

  @ParameterizedTest
  @CsvSource({"g-1, false, BATCHED", "g-1, true,", "'', false,"})
  void findsAGroupInHeaders(String group, String ignoreResult, Reason reason) {
    Map<String, String> headers =
        Map.of("task", "ship", "group", group, "ignore_result", ignoreResult);
    Message task = new PlainMessage("[[7],{},{}]".getBytes(UTF_8), headers, Map.of());

    assertThat(Readers.reader(Format.CELERY, "args.0").read(task).obstacle()).isEqualTo(reason);
  }

  @Test
  void readsAGroupAndTimesInCelerysFirstProtocol() {
    String task =
        """
        {"task":"ship","args":[7],"taskset":"g-1","eta":"2027-03-01T10:00:00.250000",
         "expires":"2027-03-01T12:00:00+01:00"}""";

    assertThat(Readers.read(Format.CELERY, task, "args.0").obstacle()).isEqualTo(Reason.BATCHED);
    assertThat(TimeLimits.of(Format.CELERY, PlainMessage.of(task)))
        .isEqualTo(
            new TimeLimits(
                Instant.parse("2027-03-01T10:00:00.250Z"), Instant.parse("2027-03-01T11:00:00Z")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"task\":\"t\",\"eta\":\"soon\",\"expires\":[]}", "{\"task\":", ""})
  void anUnreadableTimeIsNoLimit(String task) {
    assertThat(TimeLimits.of(Format.CELERY, PlainMessage.of(task)))
        .isEqualTo(new TimeLimits(null, null));
  }

  @Test
  void readsTheAttemptsOfLaravelsRabbitDriver() throws IOException {
    Message job =
        new PlainMessage(
            captured("laravel-13-plain").getBytes(UTF_8),
            Map.of("laravel", "{attempts=2}"),
            Map.of());

    assertThat(Readers.reader(Format.LARAVEL, "orderId").read(job).attempt()).isEqualTo(3);
  }
}
