package dev.turnout.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Json;
import dev.turnout.spring.shop.Price;
import dev.turnout.spring.shop.Services;
import dev.turnout.spring.shop.Shop;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.Dependency;
import dev.turnout.worker.PermanentFailure;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.mail.javamail.MimeMessageHelper;
import org.springframework.mail.javamail.MimeMessagePreparator;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

class LiveWorkerTest extends LiveTransactionsContract {
  private final AtomicInteger priceIds = new AtomicInteger(100);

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
  void hibernatesCacheHasOnlyWhatJobsHaveCommitted() throws IOException {
    EntityManagerFactory factory = shop.bean(EntityManagerFactory.class);
    EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
    Supplier<Integer> cents = () -> entities.find(Price.class, 1).cents;
    services.persist(new Price(1, 100));
    assertThat(factory.getCache().contains(Price.class, 1)).isTrue();
    List<Integer> seen = new CopyOnWriteArrayList<>();
    Shop.Script raise =
        job -> {
          services.required(() -> entities.find(Price.class, 1).cents += 50);
          seen.add(cents.get());
          seen.add(CompletableFuture.supplyAsync(cents).join());
          services.persist(new Price(2, 7));
          seen.add(entities.find(Price.class, 2).cents);
        };

    shop.run(
        job -> {
          raise.run(job);
          throw new PermanentFailure("no");
        });
    assertThat(cents.get()).isEqualTo(100);
    assertThat(entities.find(Price.class, 2)).isNull();

    assertSuccess(shop.run(raise));
    assertThat(cents.get()).isEqualTo(150);
    assertThat(seen).containsExactly(150, 100, 7, 150, 100, 7);
  }

  private <T> T asBean(Class<T> type, T made) {
    return type.cast(shop.context.getBeanFactory().initializeBean(made, "made"));
  }

  /**
   * Sends in a database's transaction and in the broker's own, for jobs that fail and that do not.
   */
  private void sendsOnlyForJobsThatSucceed(
      PlatformTransactionManager brokers, Consumer<String> send, Callable<List<String>> take)
      throws IOException {
    TransactionTemplate own =
        new TransactionTemplate(asBean(PlatformTransactionManager.class, brokers));
    shop.database.execute(
        "CREATE TABLE IF NOT EXISTS places (id INT UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    shop.run(
        job -> {
          services.required(() -> send.accept("deferred constraint"));
          shop.bean(JdbcTemplate.class).update("INSERT INTO places VALUES (1), (1)");
        });
    assertSuccess(
        shop.run(
            job -> {
              services.required(() -> send.accept("database " + job.attempt()));
              rolledBack(() -> send.accept("rolled back"));
              services.persist(onFlush(() -> send.accept("flush " + job.attempt())));
              own.executeWithoutResult(status -> send.accept("broker " + job.attempt()));
              if (job.attempt() == 1) {
                throw new IOException("late failure");
              }
            }));
    own.executeWithoutResult(status -> send.accept("last"));

    List<String> taken = new CopyOnWriteArrayList<>();
    Waits.forThat("all have arrived")
        .until(() -> taken.addAll(take.call()) && taken.contains("last"));
    assertThat(taken).containsExactly("database 2", "flush 2", "broker 2", "last");
  }

  /** An entity that runs the action when its transaction's commit inserts it. */
  private Price onFlush(Runnable action) {
    Price price = new Price(priceIds.incrementAndGet(), 1);
    price.onInsert = action;
    return price;
  }

  @Test
  void aCallbackThatIsAddedDuringTheCommitsFlushWaitsToo() throws IOException {
    List<String> events = new CopyOnWriteArrayList<>();
    Services.Saved saved = new Services.Saved(() -> events.add("callback"));

    assertSuccess(
        shop.run(
            job -> {
              services.persist(onFlush(() -> shop.context.publishEvent(saved)));
              events.add("handler");
            }));

    assertThat(events).containsExactly("handler", "callback");
  }

  @Test
  void aJobThatSendsInTooManyTransactionsIsRefusedWhole() throws IOException {
    RabbitTemplate rabbit = transactedRabbit();
    String queue =
        shop.channel.queueDeclare(shop.queue + ".many", true, false, false, null).getQueue();
    Runnable send = () -> services.required(() -> rabbit.convertAndSend(queue, "7"));
    List<Throwable> refusals = new CopyOnWriteArrayList<>();

    JsonNode outcome =
        shop.run(
            job -> {
              shop.insert("many");
              for (int i = 0; i < 100; i++) {
                send.run();
              }
              refusals.add(catchThrowable(send::run));
            });

    assertThat(refusals).singleElement().isInstanceOf(PermanentFailure.class);
    assertThat(outcome.path("error_type").asText()).isEqualTo(PermanentFailure.class.getName());
    assertThat(shop.notes("many")).isEmpty();
    assertThat(shop.channel.messageCount(queue)).isZero();
  }

  private RabbitTemplate transactedRabbit() {
    RabbitTemplate template = new RabbitTemplate(shop.bean(ConnectionFactory.class));
    template.setChannelTransacted(true);
    return asBean(RabbitTemplate.class, template);
  }

  @Test
  void aTransactedRabbitTemplateWaitsForTheHandler() throws IOException {
    RabbitTemplate rabbit = transactedRabbit();
    String queue =
        shop.channel.queueDeclare(shop.queue + ".held", true, false, false, null).getQueue();

    sendsOnlyForJobsThatSucceed(
        new RabbitTransactionManager(rabbit.getConnectionFactory()),
        body -> rabbit.convertAndSend(queue, body),
        () -> Stream.ofNullable((String) rabbit.receiveAndConvert(queue)).toList());
  }

  @Test
  void aJobWhoseMessageTheBrokerRefusesDoesNotCommit() throws IOException {
    RabbitTemplate rabbit = transactedRabbit();

    JsonNode outcome =
        shop.run(
            job ->
                services.required(
                    () -> {
                      shop.insert("unsent");
                      rabbit.convertAndSend("no-such-exchange", "key", "7");
                    }));

    assertThat(outcome.path("outcome").asText()).isEqualTo("failed");
    assertThat(shop.notes("unsent")).isEmpty();
  }

  @Test
  void aTransactedKafkaTemplateWaitsForTheHandler() throws IOException {
    KafkaFixture kafka = KafkaFixture.shared();
    kafka.topics.create(shop.queue, 1, Map.of());
    Map<String, Object> server =
        Map.of("bootstrap.servers", kafka.address(), "isolation.level", "read_committed");
    var producers =
        new DefaultKafkaProducerFactory<>(server, new StringSerializer(), new StringSerializer());
    producers.setTransactionIdPrefix(shop.queue);
    KafkaTemplate<String, String> template = new KafkaTemplate<>(producers);
    try (var consumer =
        new KafkaConsumer<>(server, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition(shop.queue, 0)));
      consumer.seekToBeginning(List.of());

      sendsOnlyForJobsThatSucceed(
          new KafkaTransactionManager<>(producers),
          body -> template.send(shop.queue, body).join(),
          () ->
              StreamSupport.stream(consumer.poll(Duration.ofMillis(100)).spliterator(), false)
                  .map(ConsumerRecord::value)
                  .toList());
    } finally {
      producers.destroy();
    }
  }

  @Test
  void aTransactedJmsTemplateWaitsForTheHandler() throws JMSException, IOException {
    ActiveMQConnectionFactory broker =
        new ActiveMQConnectionFactory("vm://held?broker.persistent=false&broker.useJmx=false");
    JmsTemplate jms = new JmsTemplate(broker);
    jms.setSessionTransacted(true);
    jms.setReceiveTimeout(100);
    // This broker lives for as long as it has a connection.
    try (Connection open = broker.createConnection()) {
      open.start();
      sendsOnlyForJobsThatSucceed(
          new JmsTransactionManager(broker),
          body -> jms.convertAndSend("held", body),
          () -> Stream.ofNullable((String) jms.receiveAndConvert("held")).toList());
    }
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
