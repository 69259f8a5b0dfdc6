package dev.turnout.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.CommonContainerStoppingErrorHandler;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.adapter.DefaultBatchToRecordAdapter;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.util.backoff.FixedBackOff;
import reactor.core.publisher.Mono;

/** Listeners that know nothing of Turnout report their outcomes. */
class ListenerOutcomesTest {
  private final Path outcomes = Scratch.folder("outcomes");
  private final String queue = "orders." + UUID.randomUUID();

  /** Fails on {@code flaky} once, and on {@code broken} always. */
  static class Orders {
    private final AtomicBoolean failed = new AtomicBoolean();

    void process(String body) {
      if (body.contains("broken")
          || (body.contains("flaky") && failed.compareAndSet(false, true))) {
        throw new IllegalStateException(body);
      }
    }
  }

  static class OnRabbit extends Orders {
    @RabbitListener(queuesToDeclare = @Queue("${queue}"))
    void take(String body) {
      process(body);
    }

    @RabbitListener(queuesToDeclare = @Queue("${queue}.manual"), ackMode = "MANUAL")
    void settle(Message message, Channel channel) throws IOException {
      long tag = message.getMessageProperties().getDeliveryTag();
      if (message.getMessageProperties().getMessageId().equals("broken")) {
        channel.basicReject(tag, false);
      } else {
        channel.basicAck(tag, false);
      }
    }
  }

  static class Declined extends AmqpRejectAndDontRequeueException {
    Declined() {
      super("declined");
    }
  }

  static class ParticularOnRabbit extends Orders {
    final Set<Channel> channels = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean failed = new AtomicBoolean();

    @RabbitListener(queuesToDeclare = @Queue("${queue}.throwing"))
    void fail(String body) {
      if (body.equals("declined")) {
        throw new Declined();
      } else if (body.equals("cast")) {
        throw new ClassCastException();
      } else if (failed.compareAndSet(false, true)) {
        throw new IllegalArgumentException(new ClassCastException());
      }
    }

    @RabbitListener(queuesToDeclare = @Queue("${queue}.handled"), errorHandler = "swallow")
    @RabbitListener(
        queuesToDeclare = @Queue("${queue}.handled-manually"),
        errorHandler = "acknowledge",
        ackMode = "MANUAL")
    void take(String body) {
      process(body);
    }

    @RabbitListener(queuesToDeclare = @Queue("${queue}.together"), ackMode = "MANUAL")
    void settleTogether(Message message, Channel channel) throws IOException {
      channels.add(channel);
      if (message.getMessageProperties().getMessageId().equals("last")) {
        channel.basicAck(message.getMessageProperties().getDeliveryTag(), true);
      }
    }

    @Bean
    static RabbitListenerErrorHandler swallow() {
      return (raw, channel, message, failure) -> null;
    }

    @Bean
    static RabbitListenerErrorHandler acknowledge() {
      return (raw, channel, message, failure) -> {
        channel.basicAck(raw.getMessageProperties().getDeliveryTag(), false);
        return null;
      };
    }
  }

  static class OnKafka extends Orders {
    @KafkaListener(topics = "${queue}.handled", groupId = "handled", errorHandler = "swallow")
    void takeHandled(String body) {
      process(body);
    }

    @Bean
    static KafkaListenerErrorHandler swallow() {
      return (message, failure) -> null;
    }

    @KafkaListener(topics = "${queue}", groupId = "orders")
    void take(String body) {
      process(body);
    }

    @KafkaListener(topics = "${queue}.later", groupId = "later")
    CompletableFuture<Void> takeLater(String body) {
      return CompletableFuture.runAsync(() -> process(body));
    }

    @KafkaListener(topics = "${queue}.mono", groupId = "mono", errorHandler = "swallow")
    Mono<Void> takeReactively(String body) {
      return Mono.fromRunnable(() -> process(body));
    }

    @KafkaListener(topics = "${queue}.batch", groupId = "batch", batch = "true")
    void takeAll(List<String> bodies) {
      bodies.forEach(this::process);
    }

    @KafkaListener(topics = "${queue}.indexed", groupId = "indexed", batch = "true")
    void takeAllAndSayWhich(List<String> bodies) {
      for (int i = 0; i < bodies.size(); i++) {
        if (bodies.get(i).contains("broken")) {
          throw new BatchListenerFailedException("broken", i);
        }
      }
    }

    @Bean
    static DefaultErrorHandler twoAttempts() {
      return new DefaultErrorHandler(new FixedBackOff(0, 1));
    }
  }

  /** Refuses {@code flaky} once in each topic. */
  static class ManualOnKafka {
    private final Set<String> refused = ConcurrentHashMap.newKeySet();

    @KafkaListener(topics = "${queue}", groupId = "${queue}")
    void take(String body, Acknowledgment acknowledgment) {
      if (body.contains("flaky") && refused.add("record")) {
        acknowledgment.nack(Duration.ofMillis(1));
      } else {
        acknowledgment.acknowledge();
      }
    }

    @KafkaListener(topics = "${queue}.batch", groupId = "${queue}.batch", batch = "true")
    void takeAll(List<String> bodies, Acknowledgment acknowledgment) {
      if (bodies.get(bodies.size() - 1).contains("flaky") && refused.add("batch")) {
        acknowledgment.nack(bodies.size() - 1, Duration.ofMillis(1));
      } else {
        acknowledgment.acknowledge();
      }
    }
  }

  /** Does the listener's work only as it commits, as JPA's flush does. */
  static class LateWork extends AbstractPlatformTransactionManager {
    private static final ThreadLocal<String> BODY = new ThreadLocal<>();
    private final transient Orders orders = new Orders();

    @Override
    protected Object doGetTransaction() {
      return new Object();
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
      BODY.set("");
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
      if (BODY.get().contains("fenced")) {
        throw new ProducerFencedException("another producer has the same id");
      }
      orders.process(BODY.get());
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {}
  }

  static class TransactedOnRabbit {
    @RabbitListener(queuesToDeclare = @Queue("${queue}"), containerFactory = "transacted")
    void take(String body) {
      LateWork.BODY.set(body);
    }

    @Bean
    static SimpleRabbitListenerContainerFactory transacted(ConnectionFactory connections) {
      var factory = new SimpleRabbitListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setChannelTransacted(true);
      factory.setTransactionManager(new LateWork());
      return factory;
    }
  }

  static class ParticularOnKafka extends Orders {
    final CountDownLatch backingOff = new CountDownLatch(1);

    @KafkaListener(topics = "${queue}.adapted", groupId = "adapted", containerFactory = "adapted")
    @KafkaListener(topics = "${queue}.stops", groupId = "stops", containerFactory = "stopping")
    void take(String body) {
      process(body);
    }

    @KafkaListener(topics = "${queue}.late", groupId = "late", containerFactory = "transacted")
    void takeInTransaction(String body) {
      LateWork.BODY.set(body);
    }

    @KafkaListener(topics = "${queue}.gone", groupId = "gone", containerFactory = "stopping")
    void takeTombstone(ConsumerRecord<String, String> tombstone) {}

    @KafkaListener(id = "slow", topics = "${queue}.slow", containerFactory = "patient")
    void takeAll(List<String> bodies) {
      backingOff.countDown();
      bodies.forEach(this::process);
    }

    private static ConcurrentKafkaListenerContainerFactory<Object, Object> factory(
        ConsumerFactory<Object, Object> consumers) {
      var factory = new ConcurrentKafkaListenerContainerFactory<Object, Object>();
      factory.setConsumerFactory(consumers);
      factory.getContainerProperties().setPollTimeout(100);
      return factory;
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<?, ?> adapted(
        ConsumerFactory<Object, Object> consumers) {
      var factory = factory(consumers);
      factory.setBatchListener(true);
      factory.setBatchToRecordAdapter(new DefaultBatchToRecordAdapter<>((record, failure) -> {}));
      return factory;
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<?, ?> transacted(
        ConsumerFactory<Object, Object> consumers) {
      var factory = factory(consumers);
      // By reflection, since the setter is deprecated.
      new BeanWrapperImpl(factory.getContainerProperties())
          .setPropertyValue("transactionManager", new LateWork());
      factory.setAfterRollbackProcessor(
          new DefaultAfterRollbackProcessor<>(new FixedBackOff(0, 1)));
      return factory;
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<?, ?> stopping(
        ConsumerFactory<Object, Object> consumers) {
      var factory = factory(consumers);
      factory.setCommonErrorHandler(new CommonContainerStoppingErrorHandler());
      return factory;
    }

    @Bean
    static ConcurrentKafkaListenerContainerFactory<?, ?> patient(
        ConsumerFactory<Object, Object> consumers) {
      var factory = factory(consumers);
      factory.setBatchListener(true);
      factory.setCommonErrorHandler(new DefaultErrorHandler(new FixedBackOff(600_000, 1)));
      return factory;
    }
  }

  /** Boot's own configuration, which finds no components. */
  @EnableAutoConfiguration(
      excludeName = {
        "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
        "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
      })
  static class Defaults {}

  private ConfigurableApplicationContext start(Class<?> listeners, String... properties) {
    return Applications.of(Defaults.class, listeners)
        .properties("queue=" + queue, "turnout.outcomes=" + outcomes)
        .properties(properties)
        .run();
  }

  private ConfigurableApplicationContext startOnRabbit(Class<?> listeners, String... properties) {
    return start(
        listeners,
        Stream.concat(
                Stream.of(
                    "spring.rabbitmq.host=127.0.0.1",
                    "spring.rabbitmq.port=" + RabbitServer.shared().port()),
                Stream.of(properties))
            .toArray(String[]::new));
  }

  private static void publish(
      ConfigurableApplicationContext application, String queue, String... ids) {
    for (String id : ids) {
      application
          .getBean(RabbitTemplate.class)
          .convertAndSend(
              queue,
              (Object) id,
              message -> {
                message.getMessageProperties().setMessageId(id);
                return message;
              });
    }
  }

  private void awaitOutcomes(String from, String... expected) {
    Waits.forThat("every attempt is reported")
        .untilAsserted(
            () ->
                assertThat(OutcomeFiles.read(outcomes, from))
                    .allMatch(line -> line.path("live_queue").asText().equals(from))
                    .map(
                        line ->
                            (line.path("message_id").asText()
                                    + " "
                                    + line.path("outcome").asText()
                                    + " "
                                    + line.path("error_type").asText(""))
                                .replace("java.lang.", "")
                                .strip())
                    .containsExactlyInAnyOrder(expected));
  }

  @Test
  void aRequeuedMessageIsARetryAndAManualRejectionIsAFailure() {
    try (ConfigurableApplicationContext application = startOnRabbit(OnRabbit.class)) {
      publish(application, queue, "good", "flaky");
      publish(application, queue + ".manual", "good", "broken");

      awaitOutcomes(queue, "good success", "flaky retry IllegalStateException", "flaky success");
      awaitOutcomes(queue + ".manual", "good success", "broken failed Rejected");
    }
  }

  @Test
  void aFailureIsARetryOnlyIfTheContainerRequeuesIt() {
    try (ConfigurableApplicationContext application = startOnRabbit(ParticularOnRabbit.class)) {
      publish(application, queue + ".throwing", "declined", "cast", "deep");

      awaitOutcomes(
          queue + ".throwing",
          "declined failed " + Declined.class.getName(),
          "cast failed ClassCastException",
          "deep retry IllegalArgumentException",
          "deep success");
    }
  }

  @Test
  void aFailureThatAnErrorHandlerSwallowsIsStillAFailure() {
    try (ConfigurableApplicationContext application = startOnRabbit(ParticularOnRabbit.class)) {
      publish(application, queue + ".handled", "broken", "good");
      publish(application, queue + ".handled-manually", "broken");

      awaitOutcomes(queue + ".handled", "broken failed IllegalStateException", "good success");
      awaitOutcomes(queue + ".handled-manually", "broken failed IllegalStateException");
    }
  }

  @Test
  void oneAcknowledgementSettlesTheEarlierMessagesOfItsChannel() {
    try (ConfigurableApplicationContext application = startOnRabbit(ParticularOnRabbit.class)) {
      publish(application, queue + ".together", "first", "second", "last");

      awaitOutcomes(queue + ".together", "first success", "second success", "last success");
      assertThat(application.getBean(ParticularOnRabbit.class).channels).hasSize(1);
    }
  }

  @Test
  void eachOfBootsOwnRetriesIsAnAttempt() {
    String retry = "spring.rabbitmq.listener.simple.retry.";
    try (ConfigurableApplicationContext application =
        startOnRabbit(
            OnRabbit.class,
            retry + "enabled=true",
            retry + "max-attempts=2",
            retry + "max-retries=1",
            retry + "initial-interval=1ms")) {
      publish(application, queue, "flaky", "broken");

      awaitOutcomes(
          queue,
          "flaky retry IllegalStateException",
          "flaky success",
          "broken retry IllegalStateException",
          "broken failed IllegalStateException");
    }
  }

  @Test
  void aMessageWhoseTransactionDoesNotCommitIsARetry() {
    try (ConfigurableApplicationContext application = startOnRabbit(TransactedOnRabbit.class)) {
      publish(application, queue, "flaky", "good");

      awaitOutcomes(queue, "flaky retry Rejected", "flaky success", "good success");
    }
  }

  /** Before the listeners start, so that a batch has them all. */
  private void fill(String suffix, String... ids) {
    KafkaFixture kafka = KafkaFixture.shared();
    kafka.topics.create(queue + suffix, 1, Map.of());
    kafka.send(
        Map.of(),
        Stream.of(ids)
            .map(id -> ("{\"id\": \"" + id + "\"}").getBytes(UTF_8))
            .map(body -> new ProducerRecord<byte[], byte[]>(queue + suffix, body))
            .toList());
  }

  private ConfigurableApplicationContext startOnKafka(Class<?> listeners, String ackMode) {
    return start(
        listeners,
        "spring.kafka.bootstrap-servers=" + KafkaFixture.shared().address(),
        "spring.kafka.consumer.auto-offset-reset=earliest",
        "spring.kafka.listener.poll-timeout=100ms",
        "spring.kafka.listener.ack-mode=" + ackMode);
  }

  @Test
  void aKafkaRecordFailsWhenItsErrorHandlerGivesUp() {
    fill("", "flaky", "broken", "good");
    fill(".handled", "broken", "good");
    fill(".later", "good", "broken");
    fill(".mono", "good", "broken");
    fill(".batch", "broken");
    fill(".indexed", "good", "broken");
    ConfigurableApplicationContext application = startOnKafka(OnKafka.class, "batch");
    try (application) {
      awaitOutcomes(
          queue,
          "good success",
          "flaky retry IllegalStateException",
          "flaky success",
          "broken retry IllegalStateException",
          "broken failed IllegalStateException");
      awaitOutcomes(queue + ".handled", "broken failed IllegalStateException", "good success");
      awaitOutcomes(queue + ".mono", "broken failed IllegalStateException", "good success");
      awaitOutcomes(
          queue + ".batch",
          "broken retry IllegalStateException",
          "broken failed IllegalStateException");
      String named = BatchListenerFailedException.class.getName();
      awaitOutcomes(
          queue + ".indexed", "good success", "broken retry " + named, "broken failed " + named);
      // Only Boot 4 tries a failed future's record again.
      awaitOutcomes(
          queue + ".later",
          Stream.of(
                  "good success",
                  "broken failed IllegalStateException",
                  "broken retry IllegalStateException")
              .limit(SpringBootVersion.getVersion().startsWith("3.") ? 2 : 3)
              .toArray(String[]::new));
    }
  }

  @Test
  void aKafkaRecordThatItsListenerRefusesIsARetry() {
    fill("", "flaky", "good");
    fill(".batch", "good", "flaky");
    ConfigurableApplicationContext application = startOnKafka(ManualOnKafka.class, "manual");
    try (application) {
      for (String topic : List.of(queue, queue + ".batch")) {
        awaitOutcomes(topic, "good success", "flaky retry Rejected", "flaky success");
      }
    }
  }

  @Test
  void aKafkaRecordsOutcomeFollowsItsAdapterItsTransactionAndAStop() {
    fill(".adapted", "first", "broken", "last");
    fill(".late", "broken", "good", "fenced");
    fill(".stops", "broken");
    fill(".gone");
    KafkaFixture.shared()
        .send(Map.of(), List.of(new ProducerRecord<>(queue + ".gone", new byte[] {'7'}, null)));
    fill(".slow", "broken");
    try (var application = startOnKafka(ParticularOnKafka.class, "batch")) {
      String retry = "broken retry IllegalStateException";
      String failed = "broken failed IllegalStateException";
      awaitOutcomes(queue + ".adapted", "first success", failed, "last success");
      awaitOutcomes(
          queue + ".late",
          retry,
          failed,
          "good success",
          "fenced retry " + ProducerFencedException.class.getName());
      awaitOutcomes(queue + ".stops", retry);
      Waits.forThat("the tombstone is reported as one")
          .untilAsserted(
              () ->
                  assertThat(OutcomeFiles.read(outcomes, queue + ".gone"))
                      .map(line -> line.path("job_type").asText())
                      .containsExactly("turnout.tombstone"));

      Waits.forThat("the batch has been tried")
          .until(() -> application.getBean(ParticularOnKafka.class).backingOff.getCount() == 0);
      application.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("slow").stop();
      awaitOutcomes(queue + ".slow", retry);
    }
  }
}
