package dev.turnout.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.turnout.connections.Url;
import dev.turnout.spring.eager.Eager;
import dev.turnout.spring.shadow.ShadowFirewall;
import dev.turnout.spring.sibling.Hooks;
import dev.turnout.spring.vendor.FillingPool;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaAdmin;

/** A shadow changes nothing as it starts, and does not start if it could not keep to that. */
class ShadowStartTest {
  private static final String NO_FIREWALL = "--turnout.exempt=127.0.0.1";

  private final String name = "eager." + UUID.randomUUID();
  private final Connection rabbit = RabbitServer.shared().connect();

  private final String reports = "jdbc:sqlite:" + Scratch.folder("reports").resolve("reports.db");

  @BeforeEach
  void declareQueue() throws IOException {
    Channel channel = rabbit.createChannel();
    channel.queueDeclare(name + ".shadow", true, false, false, null);
  }

  @AfterEach
  void disconnect() {
    ShadowFirewall.removeClosed();
    rabbit.abort();
  }

  private SpringApplicationBuilder shadow(Class<?>... parts) {
    return Applications.of(Eager.class, SettingsTest.Minimal.class)
        .sources(parts)
        .properties(
            "name=" + name,
            "reports=" + reports,
            "url=http://127.0.0.1:" + Ports.free(),
            "spring.rabbitmq.host=127.0.0.1",
            "spring.rabbitmq.port=" + RabbitServer.shared().port(),
            "spring.kafka.bootstrap-servers=127.0.0.1:" + Ports.free(),
            "spring.data.redis.host=127.0.0.1",
            "spring.data.redis.port=" + Ports.free(),
            "turnout.name=eager",
            "turnout.broker=" + RabbitServer.shared().url(),
            "turnout.shadow-queue=" + name + ".shadow",
            "turnout.outcomes=" + Scratch.folder("outcomes"));
  }

  @Test
  void aClientThatCannotBeCoveredStopsTheStart() {
    assertThatThrownBy(shadow(Eager.WithConstant.class)::run)
        .hasStackTraceContaining(
            "cannot cover the client in " + Eager.WithConstant.class.getName() + ".PAYMENTS");
    assertThatThrownBy(shadow(Eager.WithRecord.class)::run)
        .hasStackTraceContaining(
            "cannot cover the client in " + Eager.WithRecord.class.getName() + ".payments");
  }

  @Test
  void aRecordMayHoldAClientThatIsABean() {
    try (ConfigurableApplicationContext application =
        shadow(Eager.WithClientBean.class, Eager.WithInjectedRecord.class).run()) {
      assertThat(application.getBean(Eager.WithInjectedRecord.class).payments())
          .isSameAs(application.getBean("payments"));
    }
  }

  @Test
  void initializationCannotSendOrChangeAStore() {
    assertThatThrownBy(shadow(Eager.Posting.class)::run)
        .hasStackTraceContaining("A shadow may not connect to 127.0.0.1");
    assertThatThrownBy(shadow(Eager.Constructing.class)::run)
        .hasStackTraceContaining("A shadow may not connect to 127.0.0.1");
    assertThatThrownBy(shadow(Eager.Caching.class)::run)
        .hasStackTraceContaining("A shadow may not connect to 127.0.0.1");
  }

  @ParameterizedTest
  @ValueSource(classes = {Eager.Pooling.class, Eager.OtherPooling.class})
  void aPoolThatConnectsAsItStartsCanReadIfItIsABean(Class<?> pooling) throws Exception {
    Url url = Url.parse(TestDatabase.Kind.POSTGRESQL.create().url());
    String jdbc =
        "jdbc:postgresql://%s/%s?user=%s&password=%s"
            .formatted(
                url.hosts(), url.path(), url.user(), URLEncoder.encode(url.password(), UTF_8));
    try (ConfigurableApplicationContext application =
            shadow(pooling)
                .run("--jdbc=" + jdbc, "--turnout.database=none", "--spring.flyway.enabled=false");
        FillingPool bare = new FillingPool(jdbc)) {
      JdbcTemplate bean = new JdbcTemplate(application.getBean(DataSource.class));
      bare.init();

      assertThat(bean.queryForObject("SELECT 7", Integer.class)).isEqualTo(7);
      assertThatThrownBy(bare::getConnection).hasMessageContaining("A shadow may not use a pool");
      assertThatThrownBy(new DriverManagerDataSource(jdbc)::getConnection)
          .hasStackTraceContaining("A shadow may not connect");
    }
  }

  @Test
  void theWorkerReachesABrokerWhoseClientConnectsOnItsOwnThreads() {
    KafkaFixture kafka = KafkaFixture.shared();
    kafka.topics.create(name + ".shadow", 1, Map.of());
    kafka.send(
        Map.of(),
        List.of(
            new ProducerRecord<>(
                name + ".shadow", "{\"type\": \"task\", \"id\": \"a\"}".getBytes(UTF_8))));
    Path outcomes = Scratch.folder("outcomes");

    ConfigurableApplicationContext application =
        shadow()
            .run(
                "--turnout.broker=kafka://" + kafka.address(),
                "--turnout.group=" + name,
                "--turnout.start=earliest",
                "--turnout.outcomes=" + outcomes);
    try (application) {
      Waits.forThat("the job has run")
          .until(() -> OutcomeFiles.read(outcomes, name + ".shadow").size() == 1);
    }
  }

  @Test
  void stoppingCannotSend() {
    Eager.Flushing flushing;
    try (ConfigurableApplicationContext application = shadow(Eager.Flushing.class).run()) {
      flushing = application.getBean(Eager.Flushing.class);
    }

    assertThat(flushing.failure).contains("A shadow may not connect");
    assertThatThrownBy(this::connect).hasMessageContaining("A shadow may not connect");
  }

  @Test
  void aFailedStartLeavesTheJvmGuardedUntilAnotherApplicationStarts() throws IOException {
    assertThatThrownBy(shadow(Eager.WithConstant.class)::run);
    assertThatThrownBy(this::connect).hasMessageContaining("A shadow may not connect");

    Applications.of(Hooks.class).run("--turnout.enabled=false").close();

    connect();
  }

  private void connect() throws IOException {
    new Socket("127.0.0.1", rabbit.getPort()).close();
  }

  @Test
  void aScannedPackageIsTheApplicationsToo() {
    try (ConfigurableApplicationContext application = shadow(Eager.Scanning.class).run()) {
      assertThatThrownBy(
              () -> application.getBean(Hooks.class).call("http://127.0.0.1:" + Ports.free()))
          .hasMessageContaining("A shadow may not call");
    }
  }

  @Test
  void aPoolThatIsNoBeanCanOnlyRead() {
    try (ConfigurableApplicationContext application = shadow(Eager.Reports.class).run()) {
      Eager.Reports own = application.getBean(Eager.Reports.class);

      assertThat(own.template().queryForObject("SELECT 7", Integer.class)).isEqualTo(7);
      assertThatThrownBy(() -> own.template().update("CREATE TABLE a (id INT)"))
          .hasStackTraceContaining("A shadow may only read");
      assertThatThrownBy(() -> own.client().sql("CREATE TABLE a (id INT)").update())
          .hasStackTraceContaining("A shadow may only read");
    }
  }

  @Test
  void flywayCanBeInjectedAndMigratesNothing() {
    try (ConfigurableApplicationContext application =
        shadow().run("--spring.flyway.url=" + reports)) {
      assertThat(application.getBean(Flyway.class).info().current()).isNull();
    }
    shadow(Eager.Migrating.class).run().close();

    assertThat(
            new JdbcTemplate(new DriverManagerDataSource(reports))
                .queryForList("SELECT name FROM sqlite_master"))
        .isEmpty();
  }

  @Test
  void bootsAdminCanBeInjectedAndDeclaresNothing() {
    try (ConfigurableApplicationContext application =
        shadow(Eager.Declaring.class).run(NO_FIREWALL)) {
      AmqpAdmin admin = application.getBean(AmqpAdmin.class);

      assertThat(admin.getQueueInfo(name)).isNull();
      assertThat(admin.getQueueInfo(name + ".shadow")).isNotNull();
      assertThatThrownBy(() -> admin.purgeQueue(name + ".shadow"))
          .hasMessageContaining("A shadow may not");
    }
  }

  @Test
  void theApplicationsOwnAdminsDeclareNothing() throws Exception {
    String kafka = KafkaFixture.shared().address();
    try (ConfigurableApplicationContext application =
            shadow(Eager.OwnAdmins.class)
                .run(NO_FIREWALL, "--spring.kafka.bootstrap-servers=" + kafka);
        Admin topics = Admin.create(Map.<String, Object>of("bootstrap.servers", kafka))) {
      application.getBean(KafkaAdmin.class).initialize();
      application
          .getBean(KafkaAdmin.class)
          .createOrModifyTopics(application.getBean(NewTopic.class));
      RabbitAdmin admin = application.getBean(RabbitAdmin.class);

      assertThat(topics.listTopics().names().get()).doesNotContain(name);
      assertThat(admin.getQueueInfo(name)).isNull();
      assertThatThrownBy(() -> admin.getRabbitTemplate().convertAndSend(name, "sent"))
          .hasMessageContaining("A shadow may not");
    }
  }

  @Test
  void aKafkaListenerDoesNotStartByHandOrLazily() {
    try (ConfigurableApplicationContext application =
        shadow(Eager.Listening.class).lazyInitialization(true).run()) {
      application.getBean(Eager.Listening.class);
      Lifecycle container =
          application.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("orders");
      assertThat(container.isRunning()).isFalse();

      container.start();

      assertThat(container.isRunning()).isFalse();
    }
  }
}
