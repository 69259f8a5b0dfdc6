package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.turnout.app.check.CheckResult;
import dev.turnout.app.cli.InProcess;
import dev.turnout.config.EndpointConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.config.reload.ConfigWatcher;
import dev.turnout.config.reload.Reload;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Tls;
import dev.turnout.messages.Side;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tls.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointConfigTest {
  private static final String FILE =
      """
      routes:
        orders:
          broker: redis://127.0.0.1:1
          source: orders
          legacy: old
          key: id
          %s
      """;

  @TempDir Path folder;

  private Path write(String line) {
    return Scratch.write(folder.resolve("turnout.yaml"), FILE.formatted(line));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          candidate: {queue: new, url: "http://a/"}                             | needs a queue for the jobs that fail
          shadow: {url: "http://a/"}                                            | shadow.queue is missing
          shadow: {queue: s, url: "a:80/hidden"}                                | is not a web address
          shadow: {queue: s, url: "http://a/hidden space"}                      | is not a web address
          shadow: {queue: s, url: "http://a:99999/"}                            | port above 65535
          shadow: {queue: s, url: "http://me:hidden@a/"}                        | has a login
          shadow: {queue: s, url: "http://a/", secret: hidden}                  | is not a signing key
          shadow: {queue: s, url: "http://a/", tls: {ca: ca.pem}}               | start the url with https://
          shadow: {queue: s, url: "http://a/", max_backoff: 1ms}                | use at least 1000ms
          shadow: {queue: s, concurrency: 4}                                    | unknown key 'concurrency'
          """)
  void refusesWithTheFixAndShowsNoSecret(String line, String message) {
    assertThatThrownBy(() -> ConfigFile.load(write(line)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("turnout.yaml:7", message)
        .hasMessageNotContaining("hidden");
  }

  @Test
  void aReloadChangesAnEndpointButDoesNotRemoveIt() {
    String side = "shadow: {queue: s, url: \"http://my_service:80/jobs?token=hidden\"}";
    ConfigWatcher watcher = new ConfigWatcher(write(side), Map.of(), ConfigFile.installedBrokers());
    assertThat(watcher.config().toString()).contains("my_service").doesNotContain("hidden");

    assertThat(edit(watcher, side + " # the same").changes()).isEmpty();
    assertThat(edit(watcher, side.replace(":80", ":81")).changes())
        .containsExactly(new Reload.Change("orders", "shadow's endpoint changed"));
    assertThat(edit(watcher, "shadow: s"))
        .isInstanceOfSatisfying(
            Reload.Rejected.class,
            rejected ->
                assertThat(rejected.problem()).contains("removing routes.orders.shadow.url"));
  }

  @Test
  void checkFindsATableThatCanBeRoutedButNotConsumed() {
    BrokerFixture table =
        new TableFixture(TestDatabase.Kind.SQLITE.create(), TableFixture.Shape.OWN);
    try (DeliveredRoute test = new DeliveredRoute(table)) {
      Path home = test.configure(0, 0, "attempts: 1").folder();
      assertThat(InProcess.turnout(home, "check").assertExit(4).out())
          .containsOnlyOnce("error: A worker keeps its lease in the table");
    }
  }

  @Test
  void trustsOnlyTheGivenAuthorityAndTheRightName() throws IOException {
    Certificates certificates = new Certificates();
    Certificates.Pair own = certificates.issue("localhost", "ec");
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(new Tls(null, own.cert(), own.key()).context()));
    server.createContext("/", call -> call.sendResponseHeaders(204, -1));
    server.start();
    try {
      String url = "https://localhost:" + server.getAddress().getPort() + "/";
      String tls = ", tls: {ca: " + certificates.authority() + "}";
      assertThat(answers(url, tls)).isTrue();
      assertThat(answers(url, "")).isFalse();
      assertThat(answers(url.replace("localhost", "127.0.0.1"), tls)).isFalse();
    } finally {
      server.stop(0);
    }
  }

  private boolean answers(String url, String more) {
    Path file = write("candidate: {queue: new, dlq: dead, url: \"" + url + "\"" + more + "}");
    EndpointConfig endpoint = ConfigFile.load(file).routes().get("orders").endpoint(Side.CANDIDATE);
    CheckResult found = new CheckResult(List.of(), new ArrayList<>(), List.of());
    EndpointCheck.run(Side.CANDIDATE, endpoint, true, found);
    return found.passed();
  }

  private Reload edit(ConfigWatcher watcher, String line) {
    write(line);
    assertThat(watcher.poll()).isEmpty();
    return watcher.poll().orElseThrow();
  }
}
