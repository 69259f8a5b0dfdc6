package dev.turnout.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Json;
import dev.turnout.spring.shop.Shop;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.Dependency;
import dev.turnout.worker.PermanentFailure;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.mail.javamail.MimeMessageHelper;
import org.springframework.mail.javamail.MimeMessagePreparator;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

class LiveWorkerTest extends LiveTransactionsContract {
  @Override
  TestDatabase.Kind kind() {
    return TestDatabase.Kind.POSTGRESQL;
  }

  @Test
  void clientsSendAndAreReportedOnceEach() throws IOException {
    JsonNode outcome =
        shop.run(
            job -> {
              RestClient client = shop.bean(RestClient.Builder.class).build();
              assertThat(
                      client
                          .post()
                          .uri(shop.url("/charges"))
                          .body("7")
                          .retrieve()
                          .body(String.class))
                  .isEqualTo("done");
              assertThat(
                      shop.bean(RestTemplate.class).getForObject(shop.url("/large"), String.class))
                  .hasSize(1 << 20);
              new Dependency("pay", Waits.LIMIT)
                  .run(
                      () ->
                          assertThatThrownBy(
                                  () ->
                                      shop.bean(Shop.class)
                                          .ownClient()
                                          .get()
                                          .uri(shop.url("/declined"))
                                          .retrieve()
                                          .toBodilessEntity())
                              .isInstanceOf(HttpClientErrorException.class));
              shop.bean(RabbitTemplate.class)
                  .convertAndSend("", shop.queue + ".out", "{\"order\": 7}");
              MimeMessagePreparator invoice =
                  mail -> {
                    new MimeMessageHelper(mail).setTo("Ann <ann@example.com>");
                    mail.setSubject("Invoice");
                  };
              shop.bean(JavaMailSender.class).send(invoice);
              job.effect("reminder", Map.of(), () -> shop.bean(JavaMailSender.class).send(invoice));
            });

    assertSuccess(outcome);
    assertThat(shop.requests).containsExactly("/charges 7", "/large ", "/declined ");
    assertThat(shop.bean(Shop.Outbox.class).sent).hasSize(2);
    Waits.forThat("the message arrives")
        .until(() -> shop.channel.messageCount(shop.queue + ".out") == 1);
    assertThat(outcome.path("effects"))
        .isEqualTo(
            Json.MAPPER.readTree(
                """
        [{"type": "message", "key": "%s.out", "body": {"order": 7}},
         {"type": "mail", "to": "ann@example.com", "subject": "Invoice"},
         {"type": "reminder"}, {"type": "http"}, {"type": "http"}, {"type": "http"}]
        """
                    .formatted(shop.queue)));
  }

  @Test
  void aFunctionsWriteIsNotCommittedAfterItsRollback() throws IOException {
    shop.database.execute(
        "CREATE FUNCTION add_note(text) RETURNS void LANGUAGE sql AS $$ INSERT INTO notes (body) VALUES ($1) $$");

    JsonNode outcome =
        shop.run(
            job ->
                rolledBack(
                    () -> {
                      shop.bean(JdbcTemplate.class)
                          .queryForList(
                              "SELECT n, add_note('function') FROM (VALUES (1)) numbers(n)");
                      services.requiresNew(() -> shop.insert("function audit"));
                    }));

    assertThat(outcome.path("error_type").asText()).isEqualTo(PermanentFailure.class.getName());
    assertThat(shop.notes("function")).isEmpty();
  }

  @Test
  void aReadOnlyTransactionCannotWriteButOneInsideItCan() throws IOException {
    assertSuccess(
        shop.run(
            job ->
                services.readOnly(
                    () -> {
                      assertThatThrownBy(() -> shop.insert("readonly outer"))
                          .hasStackTraceContaining("read-only transaction");
                      services.requiresNew(() -> shop.insert("readonly inner"));
                    })));

    assertThat(shop.notes("readonly")).containsExactly("readonly inner");
  }

  @Test
  void oldProcessedMessagesAreDeleted() throws IOException {
    assertSuccess(shop.run(job -> {}));
    shop.database.execute("UPDATE processed_messages SET processed_at = '2000-01-01'");
    shop.bean(WorkerLifecycle.class).stop();
    shop.bean(WorkerLifecycle.class).start();

    Waits.forThat("they are gone")
        .until(() -> shop.database.query("SELECT * FROM processed_messages").isEmpty());
  }

  @Test
  void actuatorHasTheWorkersHealthAndMetrics() throws Exception {
    shop.run(job -> {});

    Waits.forThat("the job is counted")
        .ignoreExceptions()
        .until(
            () ->
                shop.bean(MeterRegistry.class)
                        .get("turnout.worker.jobs")
                        .tag("outcome", "success")
                        .counter()
                        .count()
                    > 0);
    assertThat(health()).contains("UP", "mode=live");
    shop.bean(WorkerLifecycle.class).stop();
    assertThat(health()).contains("DOWN");
    shop.bean(WorkerLifecycle.class).start();
  }

  /** By reflection, since its type differs between Boot 3 and 4. */
  private String health() throws ReflectiveOperationException {
    Object indicator = shop.context.getBean("turnoutHealthIndicator");
    return indicator.getClass().getInterfaces()[0].getMethod("health").invoke(indicator).toString();
  }
}
