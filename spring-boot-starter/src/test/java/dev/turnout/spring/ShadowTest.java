package dev.turnout.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.net.SyslogAppender;
import com.fasterxml.jackson.databind.JsonNode;
import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.common.Json;
import dev.turnout.spring.shop.Note;
import dev.turnout.spring.shop.Notes;
import dev.turnout.spring.shop.Services;
import dev.turnout.spring.shop.Shop;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TestDatabase;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.SocketChannel;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.client.support.BasicAuthenticationInterceptor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.udp.UdpServer;

/**
 * An ordinary application commits nothing and sends nothing as a shadow, with no setting for that.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShadowTest {
  private RunningShop shop;
  private Services services;

  @BeforeAll
  void start() throws IOException {
    shop =
        new RunningShop(
            TestDatabase.Kind.POSTGRESQL, "shadow-queue", "spring.jpa.hibernate.ddl-auto=create");
    services = shop.bean(Services.class);
  }

  @AfterEach
  void nothingHasHappened() throws IOException {
    assertThat(shop.notes("")).isEmpty();
    assertThat(shop.database.query("SELECT * FROM ids")).isEmpty();
    assertThat(shop.requests).isEmpty();
    assertThat(shop.bean(Shop.Outbox.class).sent).isEmpty();
    assertThat(shop.channel.messageCount(shop.queue + ".out")).isZero();
  }

  @AfterAll
  void stop() {
    if (shop != null) {
      shop.close();
    }
  }

  private JsonNode succeeds(Shop.Script script) throws IOException {
    JsonNode outcome = shop.run(script);
    LiveTransactionsContract.assertSuccess(outcome);
    assertThat(outcome.path("attempt").asInt()).as("even in a cold JVM").isOne();
    return outcome;
  }

  @Test
  void writesAreSeenByTheJobAndRolledBack() throws IOException {
    succeeds(
        job -> {
          shop.writeEveryWay("shadow");
          assertThat(shop.bean(Notes.class).count()).isEqualTo(5);
        });
  }

  @Test
  void aBrokersTransactionManagerNeedsNoBroker() throws IOException {
    var manager =
        (PlatformTransactionManager)
            shop.context
                .getBeanFactory()
                .initializeBean(
                    new RabbitTransactionManager(shop.bean(ConnectionFactory.class)), "rabbit");

    TransactionTemplate required = new TransactionTemplate(manager);
    TransactionTemplate mandatory = new TransactionTemplate(manager);
    mandatory.setPropagationBehavior(TransactionDefinition.PROPAGATION_MANDATORY);
    TransactionTemplate separate = new TransactionTemplate(manager);
    separate.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    RabbitTemplate rabbit = shop.bean(RabbitTemplate.class);

    JsonNode outcome =
        succeeds(
            job ->
                required.executeWithoutResult(
                    outer -> {
                      separate.executeWithoutResult(TransactionStatus::setRollbackOnly);
                      mandatory.executeWithoutResult(
                          inner -> rabbit.convertAndSend(shop.queue + ".out", "7"));
                    }));

    assertThat(outcome.path("effects")).hasSize(1);
    assertThatThrownBy(
            () ->
                required.executeWithoutResult(
                    outer -> required.executeWithoutResult(TransactionStatus::setRollbackOnly)))
        .isInstanceOf(UnexpectedRollbackException.class);
  }

  @Test
  void aJobsLogLinesReachAnAppendersServer() throws IOException {
    Logger log = (Logger) LoggerFactory.getLogger("dev.turnout.syslog");
    SyslogAppender appender = new SyslogAppender();
    try (DatagramSocket server = new DatagramSocket(0, InetAddress.getByName("127.0.0.1"))) {
      server.setSoTimeout((int) Waits.LIMIT.toMillis());
      appender.setContext(log.getLoggerContext());
      appender.setSyslogHost("127.0.0.1");
      appender.setPort(server.getLocalPort());
      appender.setFacility("USER");
      appender.start();
      log.addAppender(appender);

      succeeds(job -> log.error("from a job"));

      DatagramPacket line = new DatagramPacket(new byte[500], 500);
      server.receive(line);
      assertThat(new String(line.getData(), UTF_8)).contains("from a job");
    } finally {
      log.detachAndStopAllAppenders();
    }
  }

  @Test
  void aCallsCredentialsAreUnknownOnlyIfItsClientHasAnInterceptor() throws IOException {
    List<RestClient.Builder> clients =
        List.of(
            shop.bean(RestClient.Builder.class),
            shop.bean(RestClient.Builder.class).defaultHeader("Authorization", "Bearer a"),
            shop.bean(RestClient.Builder.class)
                .requestInterceptor(new BasicAuthenticationInterceptor("ann", "a")));

    JsonNode outcome =
        succeeds(
            job -> {
              for (RestClient.Builder client : clients) {
                assertThatThrownBy(
                    client.build().post().uri(shop.url("/charges")).retrieve()::toBodilessEntity);
              }
            });

    assertThat(outcome.path("effects"))
        .map(call -> call.path("credentials").toString())
        .containsExactly("null", "{\"authorization\":\"bearer\"}", "{\"*\":\"unknown\"}");
  }

  @Test
  void templatesOnlyReport() throws IOException {
    JsonNode outcome =
        succeeds(
            job -> {
              CorrelationData confirm = new CorrelationData();
              shop.bean(RabbitTemplate.class)
                  .convertAndSend("", shop.queue + ".out", "rabbit", confirm);
              assertThat(confirm.getFuture()).isCompleted();
              assertThat(kafka().send("paid", "7", "{\"cents\": 5}")).isCompleted();
              shop.bean(JmsTemplate.class).convertAndSend("orders", "jms");
              services.required(
                  () -> shop.context.publishEvent(new Services.Saved(this::sendMail)));
            });

    assertThat(outcome.path("effects"))
        .isEqualTo(
            Json.MAPPER.readTree(
                """
        [{"type": "message", "key": "%s.out", "body": "rabbit"},
         {"type": "message", "destination": "paid", "key": "7", "body": {"cents": 5}},
         {"type": "message", "destination": "orders", "body": "jms"},
         {"type": "mail", "to": "ann@example.com, bob@example.com", "subject": "Invoice"}]
        """
                    .formatted(shop.queue)));
  }

  @SuppressWarnings("unchecked")
  private KafkaTemplate<String, String> kafka() {
    return shop.bean(KafkaTemplate.class);
  }

  private void sendMail() {
    SimpleMailMessage mail = new SimpleMailMessage();
    mail.setTo("ann@example.com", "bob@example.com");
    mail.setSubject("Invoice");
    shop.bean(JavaMailSender.class).send(mail);
  }

  private List<Runnable> recordedCalls() {
    String url = shop.url("/charges");
    return List.of(
        () ->
            shop.bean(RestClient.Builder.class)
                .build()
                .post()
                .uri(url)
                .retrieve()
                .toBodilessEntity(),
        () -> shop.bean(Shop.class).ownClient().post().uri(url).retrieve().toBodilessEntity(),
        () -> shop.bean(RestTemplate.class).postForObject(url, "7", String.class));
  }

  private List<ThrowingCallable> unrecordedCalls() {
    URI url = URI.create(shop.url("/charges"));
    InetSocketAddress address = new InetSocketAddress(url.getHost(), url.getPort());
    HikariDataSource pool = shop.bean(HikariDataSource.class);
    return List.of(
        () -> new RestTemplate().postForObject(url, "7", String.class),
        () ->
            HttpClient.newHttpClient()
                .sendAsync(
                    HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding())
                .join(),
        () ->
            shop.bean(Shop.class).webClient().get().uri(url).retrieve().toBodilessEntity().block(),
        () -> WebClient.create().post().uri(url).retrieve().toBodilessEntity().block(),
        () ->
            HttpClient.newBuilder()
                .proxy(ProxySelector.of(address))
                .build()
                .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding()),
        () -> url.toURL().openConnection(Proxy.NO_PROXY).getInputStream().close(),
        () -> new Socket(url.getHost(), url.getPort()).close(),
        () -> SocketChannel.open(address).close(),
        () -> SocketChannel.open(UnixDomainSocketAddress.of(shop.outcomes.resolve("s"))).close(),
        () -> {
          try (SocketChannel channel = SocketChannel.open()) {
            channel.socket().connect(address);
          }
        },
        () -> {
          try (AsynchronousSocketChannel channel = AsynchronousSocketChannel.open()) {
            channel.connect(address).get();
          } catch (IOException undeclared) {
            throw new AssertionError("Its connect may throw only what is unchecked.");
          }
        },
        () -> {
          var udp = UdpServer.create().host("127.0.0.1").port(0).bindNow();
          try {
            udp.channel()
                .writeAndFlush(
                    new io.netty.channel.socket.DatagramPacket(
                        Unpooled.wrappedBuffer(new byte[1]), address))
                .sync();
          } finally {
            udp.disposeNow();
          }
        },
        () -> {
          try (DatagramSocket socket = new DatagramSocket()) {
            socket.send(new DatagramPacket(new byte[1], 1, address));
          }
        },
        () ->
            DriverManager.getConnection(pool.getJdbcUrl(), pool.getUsername(), pool.getPassword())
                .close(),
        () -> {
          try (HikariDataSource own = new HikariDataSource()) {
            own.setJdbcUrl(pool.getJdbcUrl());
            own.getConnection().close();
          }
        },
        () -> shop.bean(StringRedisTemplate.class).opsForValue().set("total", "7"),
        () -> shop.bean(RabbitTemplate.class).receive(shop.queue + ".other"));
  }

  @Test
  void httpCallsAreReportedAndGetNoAnswerWithoutARecording() throws IOException {
    JsonNode outcome =
        succeeds(
            job ->
                recordedCalls()
                    .forEach(
                        call ->
                            assertThatThrownBy(call::run)
                                .hasMessageContaining("A shadow sends nothing")));

    assertThat(outcome.path("effects"))
        .hasSize(3)
        .allSatisfy(call -> assertThat(call.path("url").asText()).isEqualTo(shop.url("/charges")));
  }

  @Test
  void whatCannotBeRecordedIsRefused() throws IOException {
    succeeds(
        job ->
            unrecordedCalls()
                .forEach(
                    call -> assertThatThrownBy(call).hasStackTraceContaining("A shadow may not")));
  }

  @Test
  void otherThreadsCanOnlyRead() {
    List<ThrowingCallable> actions = new ArrayList<>(unrecordedCalls());
    recordedCalls().forEach(call -> actions.add(call::run));
    actions.add(this::sendMail);
    actions.add(() -> kafka().send("paid", "7"));
    actions.add(() -> shop.bean(RabbitTemplate.class).convertAndSend(shop.queue + ".out", "late"));
    actions.add(() -> shop.insert("async"));
    actions.add(() -> services.requiresNew(() -> shop.bean(Notes.class).save(new Note("async"))));
    actions.add(
        () ->
            shop.bean(JdbcTemplate.class)
                .queryForList(
                    "WITH added AS (INSERT INTO notes (body) VALUES ('x') RETURNING id) SELECT * FROM added"));

    assertThat(actions)
        .allSatisfy(
            action ->
                services
                    .async(() -> assertThatThrownBy(action).hasStackTraceContaining("A shadow may"))
                    .join());
    services.async(() -> assertThat(shop.bean(Notes.class).count()).isZero()).join();
  }

  @Test
  void aThreadWithNoneOfTheApplicationsCodeCannotConnect() {
    RestClient.ResponseSpec request =
        RestClient.create().post().uri(shop.url("/charges")).retrieve();

    assertThatThrownBy(CompletableFuture.supplyAsync(request::toBodilessEntity)::join)
        .hasStackTraceContaining("A shadow may not connect");
  }

  @Test
  void theApplicationsOwnCacheKeepsNothing() {
    Cache cache = shop.bean(CacheManager.class).getCache("ids");
    cache.put("ann", 7);

    assertThat(cache.get("ann")).isNull();
  }

  @Test
  void aDeferredConstraintFailsTheJobAsItWouldLive() throws IOException {
    shop.database.execute("CREATE TABLE places (id INT UNIQUE DEFERRABLE INITIALLY DEFERRED)");

    JsonNode outcome =
        shop.run(job -> shop.bean(JdbcTemplate.class).update("INSERT INTO places VALUES (1), (1)"));

    assertThat(outcome.path("error_type").asText()).endsWith("PSQLException");
  }

  @Test
  void theDatabaseRefusesAWriteThatLooksLikeAQuery() {
    shop.database.execute(
        "CREATE FUNCTION add_note() RETURNS void LANGUAGE sql AS $$ INSERT INTO notes (body) VALUES ('x') $$");

    assertThatThrownBy(() -> shop.bean(JdbcTemplate.class).queryForList("SELECT add_note()"))
        .hasStackTraceContaining("read-only transaction");
  }

  @Test
  void theApplicationsOwnListenersTakeNoMessages() throws IOException {
    var containers = shop.bean(RabbitListenerEndpointRegistry.class).getListenerContainers();
    containers.forEach(container -> container.start());

    assertThat(containers).singleElement().matches(container -> !container.isRunning());
    assertThat(shop.channel.consumerCount(shop.queue + ".other")).isZero();
  }

  /** By reflection, since the endpoint's type differs between Boot 3 and 4. */
  @Test
  void itIsHealthyWithoutTheServersThatItMayNotUse() throws ReflectiveOperationException {
    Object endpoint = shop.context.getBean("healthEndpoint");
    Object health = endpoint.getClass().getMethod("health").invoke(endpoint);

    assertThat(new BeanWrapperImpl(health).getPropertyValue("status")).hasToString("UP");
  }
}
