package dev.turnout.brokers.rabbitmq;

import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.CERTIFICATES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.connections.ConfigException;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.tls.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectingTest {
  private static final Certificates.Pair CLIENT = CERTIFICATES.issue("app", "ec");
  private static final String SECURE =
      "amqps://app:s3cret@localhost:" + SharedRabbitServer.TLS_PORT;

  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute().create();

  @ParameterizedTest
  @CsvSource({
    "app:s3cret-not, %2f, refused the login of user app",
    "app:s3cret, shop, has no virtual host 'shop'",
    "app:s3cret, closed, does not let user app into virtual host 'closed'"
  })
  void aRefusedLoginIsOneSentence(String login, String virtualHost, String sentence) {
    String url =
        "amqp://" + login + "@127.0.0.1:" + SharedRabbitServer.SERVER.port() + "/" + virtualHost;

    assertRefused(route.brokerAt(url), sentence);
  }

  @Test
  void anAbsentServerMayYetCome() {
    assertThatThrownBy(route.brokerAt("amqp://127.0.0.1:" + Ports.free())::check)
        .hasMessageEndingWith("nothing listens there.")
        .matches(failure -> !((BrokerException) failure).needsOperator());
  }

  @Test
  void triesEachHostOfAList() {
    String hosts = "127.0.0.1:" + Ports.free() + ",127.0.0.1:" + SharedRabbitServer.SERVER.port();

    assertThat(route.brokerAt("amqp://app:s3cret@" + hosts).check()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"no-read, Cannot read queue", "no-write, Cannot send to queue"})
  void checkFindsAMissingPermission(String user, String start) {
    List<Finding> findings = route.brokerAt(SharedRabbitServer.url(user)).check();

    assertThat(findings).filteredOn(Finding::isError).singleElement().matches(Finding::isError);
    assertThat(findings.get(0).text())
        .startsWith(start)
        .contains("refused for user '" + user + "'", "set_permissions");
  }

  @ParameterizedTest
  @CsvSource({"no-read", "no-write", "no-configure"})
  void aLoginThatMayNotWriteTheLatchIsToldAndErasesNothing(String user) {
    QueueRef candidate = QueueRef.named(route.candidate);
    route.brokerAt(SharedRabbitServer.url("app")).latch(candidate).write("held.a");
    LatchSlot denied = route.brokerAt(SharedRabbitServer.url(user)).latch(candidate);

    assertThatThrownBy(denied::check).hasMessageContaining("configure, write and read on");
    assertThatThrownBy(() -> denied.write("held.b"))
        .matches(failure -> ((BrokerException) failure).needsOperator());
    assertThat(route.brokerAt(SharedRabbitServer.url("app")).latch(candidate).read())
        .isEqualTo("held.a");
  }

  @Test
  void theLongestLatchFitsARefusalWhateverTheQueuesName() {
    String longest = "x".repeat(LatchSlot.MOST_CHARACTERS);
    for (int length : new int[] {57, 58, 255}) {
      QueueRef queue = QueueRef.named(route.candidate.repeat(50).substring(0, length));
      route.brokerAt(SharedRabbitServer.url("app")).latch(queue).write(longest);

      assertThat(route.brokerAt(SharedRabbitServer.url("app")).latch(queue).read())
          .isEqualTo(longest);
    }
  }

  @Test
  void routesWithoutTheConfigurePermission() {
    Broker broker = route.brokerAt(SharedRabbitServer.url("no-configure"));
    route.publish("a", "b", "c");

    assertThat(broker.check()).isNotEmpty().noneMatch(Finding::isError);
    assertThat(RabbitTestRoute.move(route.read(broker, route.source), 3, route.legacy))
        .containsOnly(SendResult.CONFIRMED);
  }

  @ParameterizedTest
  @CsvSource({"ec, -outform PEM", "ec, -traditional", "rsa, -traditional"})
  void routesOverTlsWithTheCertificateAsLogin(String algorithm, String keyForm) {
    Certificates.Pair client = algorithm.equals("ec") ? CLIENT : CERTIFICATES.issue("app", "rsa");
    String tls = tls(client.cert(), CERTIFICATES.convert(client.key(), keyForm));
    Broker broker = route.brokerAt("amqps://localhost:" + SharedRabbitServer.TLS_PORT, tls);
    route.publish("a");

    RabbitTestRoute.move(route.read(broker, route.source), 1, route.legacy);

    assertThat(SharedRabbitServer.RABBIT.take(route.legacy)).containsExactly("a");
  }

  @Test
  void readsOneFileWithCertificateKeyCommentsAndWindowsLineEnds(@TempDir Path folder)
      throws IOException {
    String both =
        "\uFEFFBag Attributes\n" + Files.readString(CLIENT.key()) + Files.readString(CLIENT.cert());
    Path file = Files.writeString(folder.resolve("client.pem"), both.replace("\n", "\r\n"));

    assertThat(route.brokerAt(SECURE, tls(file, file)).check()).isEmpty();
  }

  @Test
  void trustsNeitherAnUnknownAuthorityNorAnotherName() {
    assertRefused(route.brokerAt(SECURE), "certificate of RabbitMQ at localhost");
    assertRefused(
        route.brokerAt(SECURE.replace("localhost", "127.0.0.1"), tls(CLIENT.cert(), CLIENT.key())),
        "No subject alternative names matching IP address");
  }

  @Test
  void namesTheLikelyCauseOfAFailedHandshake() {
    assertThatThrownBy(route.brokerAt(SECURE, "tls: {ca: " + CERTIFICATES.authority() + "}")::check)
        .hasMessageContaining("tls.cert and tls.key");
    assertThatThrownBy(route.brokerAt(SECURE.replace("amqps", "amqp"))::check)
        .hasMessageContaining("use amqps://");
    assertThatThrownBy(
            route.brokerAt(SharedRabbitServer.url("app").replace("amqp", "amqps"))::check)
        .hasMessageContaining("the port is for TLS");
  }

  @Test
  void namesAFileThatCannotBeUsed() {
    Path locked = CERTIFICATES.convert(CLIENT.key(), "-aes256 -passout pass:s3cret");

    assertRefused(route.brokerAt(SECURE, tls(CLIENT.cert(), locked)), "has a passphrase");
    assertRefused(route.brokerAt(SECURE, tls(CLIENT.key(), CLIENT.key())), "no BEGIN CERTIFICATE");
    assertRefused(route.brokerAt(SECURE, "tls: {ca: absent.pem}"), "absent.pem does not exist");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "amqp://localhost | tls: {ca: ca.pem} | start the URL with amqps://",
        "amqps://localhost | tls: {cert: c.pem} | both cert and key",
        "amqps://localhost?verify=verify_none | prefetch: 1 | takes no ?options"
      })
  void refusesSettingsThatWouldBeIgnored(String url, String line, String fix) {
    assertThatThrownBy(() -> route.settings(url, line))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(fix);
  }

  private static String tls(Path cert, Path key) {
    return "tls: {ca: %s, cert: %s, key: %s}".formatted(CERTIFICATES.authority(), cert, key);
  }

  private static void assertRefused(Broker broker, String sentence) {
    assertThatThrownBy(broker::check)
        .hasMessageContaining(sentence)
        .hasMessageNotContainingAny("s3cret", "\n", "Exception")
        .matches(failure -> ((BrokerException) failure).needsOperator());
  }
}
