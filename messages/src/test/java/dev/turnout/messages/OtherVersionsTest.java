package dev.turnout.messages;

import static dev.turnout.messages.Readers.read;
import static dev.turnout.messages.Readers.reader;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shapes from versions, add-ons and transports that the test applications do not have. */
class OtherVersionsTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static String laravel(String command, Map<String, Object> more) throws IOException {
    Map<String, Object> payload = new HashMap<>(more);
    payload.put("job", "Illuminate\\Queue\\CallQueuedHandler@call");
    payload.put("data", Map.of("commandName", "Ship", "command", command));
    return JSON.writeValueAsString(payload);
  }

  @Test
  void laravelBeforeUuidsIsNamedByItsRedisId() throws IOException {
    String body = laravel("O:4:\"Ship\":1:{s:1:\"k\";i:1;}", Map.of("id", "abc", "attempts", 0));

    assertThat(read(Format.LARAVEL, body, "id", "k"))
        .isEqualTo(new Job("Ship", "abc", 1, "1", null));
  }

  @Test
  void laravelsContextShowsAUniqueLock() throws IOException {
    Map<String, Object> context = Map.of("hidden", Map.of("laravel_unique_job_key", "s:1:\"x\";"));
    String body =
        laravel("O:4:\"Ship\":1:{s:1:\"k\";i:1;}", Map.of("illuminate:log:context", context));

    assertThat(read(Format.LARAVEL, body, "k").obstacle()).isEqualTo(Reason.UNIQUE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          s:19:"chainCatchCallbacks";a:1:{i:0;N;} | CHAINED
          s:19:"chainCatchCallbacks";a:0:{}       |
          s:7:"batchId";i:12;                     |
          s:14:"shouldBeUnique";b:1;              | UNIQUE
          s:14:"shouldBeUnique";b:0;              |
          """)
  void laravelsPropertiesShowItsDuties(String members, Reason obstacle) throws IOException {
    String body = laravel("O:4:\"Ship\":2:{s:1:\"k\";i:1;%s}".formatted(members), Map.of());

    assertThat(read(Format.LARAVEL, body, "k").obstacle()).isEqualTo(obstacle);
  }

  @Test
  void aBrokenCommandKeepsItsTypeAndIdButHasNoKey() throws IOException {
    String body =
        laravel(
            "O:4:\"Ship\":3:{s:1:\"k\";i:1;s:1:\"x\";s:3:\"é\";s:1:\"y\";N;}", Map.of("uuid", "u"));

    assertThat(read(Format.LARAVEL, body, "k"))
        .isEqualTo(new Job("Ship", "u", null, null, Reason.UNREADABLE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"LARAVEL", "SYMFONY", "CELERY", "SIDEKIQ"})
  void aForeignMessageStaysOnLegacyEvenWithAHeaderKey(Format format) {
    Message message = new PlainMessage("{\"k\":1}".getBytes(UTF_8), Map.of("k", "1"), Map.of());

    assertThat(reader(format, "header:k", "k").read(message))
        .extracting(Job::key, Job::obstacle)
        .containsExactly(null, Reason.UNREADABLE);
  }

  @Test
  void symfonysWrapperMayBeBareAndItsHeadersAreHeaders() throws IOException {
    String body =
        JSON.writeValueAsString(
            Map.of("body", "{\"k\":1}", "headers", Map.of("type", "Ship", "tenant", "t")));

    assertThat(read(Format.SYMFONY, body, "k")).isEqualTo(new Job("Ship", null, 1, "1", null));
    assertThat(read(Format.SYMFONY, body, "header:tenant").key()).isEqualTo("t");
  }

  @Test
  void symfonyOnSqsKeepsItsStampsInOneAttribute() throws IOException {
    String stamps =
        JSON.writeValueAsString(
            Map.of(
                "X-Message-Stamp-Symfony\\Component\\Messenger\\Stamp\\RedeliveryStamp",
                "[{\"retryCount\":1},{\"retryCount\":2}]"));
    Message message =
        new PlainMessage(
            "{\"k\":1}".getBytes(UTF_8),
            Map.of("type", "Ship", "X-Symfony-Messenger", stamps),
            Map.of());

    assertThat(reader(Format.SYMFONY, "k").read(message))
        .isEqualTo(new Job("Ship", null, 3, "1", null));
  }

  @Test
  void aPathMayLeadIntoASymfonyStamp() throws IOException {
    assertThat(
            Captured.named("symfony-amqp-php-id-stamp").read("stamps.App\\IdStamp.traceId").key())
        .isEqualTo("0e60fc1f9b5261aced89c70ea0389110");
  }

  @Test
  void celeryMayUseItsFirstProtocolOrSqs() throws IOException {
    String first =
        "{\"task\":\"ship\",\"id\":\"a\",\"retries\":1,\"args\":[{\"k\":1}],\"kwargs\":{}}";
    byte[] onSqs =
        Base64.getEncoder().encode(Captured.named("celery-redis-kwargs").message().body());

    assertThat(read(Format.CELERY, first, "k")).isEqualTo(new Job("ship", "a", 2, "1", null));
    assertThat(read(Format.CELERY, onSqs, "kwargs.order_id").key()).isEqualTo("4003");
  }

  @Test
  void aPickledTaskIsNamedButNotMoved() {
    Message message =
        new PlainMessage(new byte[] {-128, 4}, Map.of("task", "ship", "id", "a"), Map.of());

    assertThat(reader(Format.CELERY, "k").read(message))
        .isEqualTo(new Job("ship", "a", 1, null, Reason.UNREADABLE));
  }

  @Test
  void anActiveJobIsReadInsideItsWrapper() {
    String body =
        """
        {"class":"Sidekiq::ActiveJob::Wrapper","wrapped":"ShipJob","jid":"j","retry_count":0,"bid":"b",
         "args":[{"job_class":"ShipJob","arguments":[7,{"order_id":8}]}]}""";

    assertThat(read(Format.SIDEKIQ, body, "args.0"))
        .isEqualTo(new Job("ShipJob", "j", 2, "7", Reason.BATCHED));
    assertThat(read(Format.SIDEKIQ, body, "order_id").key()).isEqualTo("8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0 | {}                       | aj-1 | 1
      2 | {"[Timeout::Error]":2}   | aj-1 | 3
      2 | {"[A]":1,"[B]":1}        | aj-1 | 3
      2 | {"[Timeout::Error]":1}   | j    | 1
      1 | null                     | j    | 1
      """)
  void anActiveJobKeepsItsIdOnlyThroughFailures(int runs, String failures, String id, int attempt) {
    String body =
        """
        {"class":"Sidekiq::ActiveJob::Wrapper","wrapped":"ShipJob","jid":"j","args":[{"job_id":"aj-1",
         "arguments":[{"_aj_globalid":"gid://shop/Order/7"}],"executions":%d,"exception_executions":%s}]}"""
            .formatted(runs, failures);

    assertThat(read(Format.SIDEKIQ, body, "args.0"))
        .isEqualTo(new Job("ShipJob", id, attempt, "7", null));
  }
}
