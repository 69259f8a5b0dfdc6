package dev.turnout.brokers.rabbitmq;

import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.tls.Certificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/** The one server of this module's tests. Its TLS port wants a client certificate. */
public final class SharedRabbitServer {
  static final Certificates CERTIFICATES = new Certificates();
  static final int TLS_PORT = Ports.free();
  public static final RabbitServer SERVER = start();
  public static final RabbitFixture RABBIT = new RabbitFixture(SERVER, "classic");

  private SharedRabbitServer() {}

  private static RabbitServer start() {
    Certificates.Pair own = CERTIFICATES.issue("localhost", "ec");
    RabbitServer server =
        new RabbitServer(
            List.of("rabbitmq_auth_mechanism_ssl"),
            """
            listeners.ssl.1 = 127.0.0.1:%d
            ssl_options.cacertfile = %s
            ssl_options.certfile = %s
            ssl_options.keyfile = %s
            ssl_options.verify = verify_peer
            ssl_options.fail_if_no_peer_cert = true
            ssl_cert_login_from = common_name
            auth_mechanisms.1 = PLAIN
            auth_mechanisms.2 = EXTERNAL
            """
                .formatted(TLS_PORT, CERTIFICATES.authority(), own.cert(), own.key()));
    server.process().awaitPort(TLS_PORT);
    // One call, where rabbitmqctl's own commands would take a second each.
    server.control(
        "eval",
        """
        B = fun erlang:list_to_binary/1, M = rabbit_auth_backend_internal,
        rabbit_vhost:add(B("closed"), B("test")),
        [begin
           M:add_user(B(U), B("s3cret"), B("test")), M:set_tags(B(U), Tags, B("test")),
           M:set_permissions(B(U), B("/"), B(C), B(W), B(R), B("test"))
         end || {U, Tags, C, W, R} <- [
           {"app", [], ".*", ".*", ".*"}, {"proxy", [impersonator], ".*", ".*", ".*"},
           {"queues-only", [], "^(?!.*-exchange$)", "^(?!.*-exchange$)", "^(?!.*-exchange$)"},
           {"no-read", [], ".*", ".*", ""}, {"no-write", [], ".*", "", ".*"},
           {"no-configure", [], "", ".*", ".*"}, {"documented", [], %s},
          {"no-retries", [], "^(?!.*retry)", "^(?!.*retry)", "^(?!.*retry)"},
          {"no-legacy", [], "^(?!.*legacy)", "^(?!.*legacy)", "^(?!.*legacy)"}]].
        """
            .formatted(documentedPermissions()));
    return server;
  }

  /** The three patterns of the manual's command, for the queues of any test route. */
  private static String documentedPermissions() {
    try (Stream<String> page =
        Files.lines(Scratch.checkout().resolve("docs/brokers/rabbitmq.md"))) {
      String command =
          page.filter(line -> line.startsWith("rabbitmqctl set_permissions"))
              .findFirst()
              .orElseThrow();
      return command
          .substring(command.indexOf('\''))
          .replace("orders", "q[0-9a-f]{8}")
          .replace("' '", "', '")
          .replace('\'', '"');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String url(String user) {
    return "amqp://" + user + ":s3cret@127.0.0.1:" + SERVER.port();
  }
}
