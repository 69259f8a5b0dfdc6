package dev.turnout.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.turnout.config.AdminConfig;
import dev.turnout.connections.Tls;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tls.Certificates;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server alone, in this JVM, with one endpoint for each right. */
class AccessCheckTest {
  private static final Vertx VERTX = Vertx.vertx();
  private static final Endpoints ENDPOINTS =
      api -> {
        api.get("/look").handler(call -> call.end("seen"));
        api.get("/broken")
            .handler(
                call -> {
                  throw new IllegalStateException("amqp://app:hunter2@host");
                });
        api.post("/control", Permission.CONTROL).handler(call -> call.end(call.body().buffer()));
        api.post("/outcomes", Permission.SEND_OUTCOMES).handler(call -> call.end("stored"));
      };
  private static int open;
  private static int guarded;

  @BeforeAll
  static void start() {
    open = serve(null, null, null, null);
    guarded = serve("ädmin:secret", "reader", "sender", null);
  }

  @AfterAll
  static void stop() {
    VERTX.close().await();
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          Bearer ädmin:secret, 200, 200, 200
          bearer reader,       200, 403, 403
          Bearer sender,       403, 403, 200
          Bearer ädmin,        401, 401, 401
          Bearer,              401, 401, 401
          Basic !!!,           401, 401, 401
          reader,              401, 401, 401
          """)
  void eachTokenHasOnlyItsOwnRights(String authorization, int look, int control, int outcomes)
      throws IOException {
    String header = "Authorization: " + authorization;

    assertThat(call(guarded, "GET /look", header)).startsWith("HTTP/1.1 " + look);
    assertThat(call(guarded, "POST /control", header)).startsWith("HTTP/1.1 " + control);
    assertThat(call(guarded, "POST /outcomes", header)).startsWith("HTTP/1.1 " + outcomes);
  }

  @Test
  void aBrowserIsAskedForTheTokenAndItsLoginServesOnlyOurOwnPage() throws IOException {
    String login =
        "Authorization: Basic "
            + Base64.getEncoder().encodeToString("anyone:ädmin:secret".getBytes(UTF_8));
    String host = "Host: turnout.test";

    assertThat(call(guarded, "GET /healthz", host)).startsWith("HTTP/1.1 200");
    assertThat(call(guarded, "HEAD /readyz", host)).startsWith("HTTP/1.1 200");
    assertThat(call(guarded, "GET /look", host)).contains(" 401 ", "Basic realm");
    assertThat(call(guarded, "POST /control", host, login, "Origin: https://turnout.test"))
        .contains(" 200 ", "X-Frame-Options: DENY");
    assertThat(call(guarded, "POST /control", host, login, "Origin: https://other.test"))
        .startsWith("HTTP/1.1 403");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          200 | POST /control | Host: localhost:9000; Origin: http://localhost:9000
          200 | POST /control | Host: [::1]:9000
          200 | POST /control | Origin: https://proxy.test; Sec-Fetch-Site: same-origin
          200 | GET /look     | Sec-Fetch-Site: cross-site
          403 | GET /look     | Origin: https://other.test
          403 | POST /control | Host: localhost:9000; Origin: http://localhost:3000
          403 | POST /control | Origin: null
          403 | POST /control | Sec-Fetch-Site: same-site
          403 | POST /control | Host: other.test; Origin: http://other.test; Sec-Fetch-Site: same-origin
          403 | GET /look     | Host: 127.0.0.1.other.test
          404 | GET /nothing  | Accept: */*
          405 | GET /control  | Accept: */*
          400 | GET /%zz      | Accept: */*
          """)
  void onLoopbackOnlyProgramsAndOurOwnPageAreServed(int status, String request, String headers)
      throws IOException {
    assertThat(call(open, request, headers.split("; "))).startsWith("HTTP/1.1 " + status);
  }

  @Test
  void aBodyArrivesAsSentWhateverItsLabelUpToTheLimit() throws IOException {
    assertThat(call(open, "POST /control", "Content-Type: application/x-www-form-urlencoded"))
        .endsWith("{\"reason\":\"100%\"}");
    assertThat(call(open, "POST /control", "Content-Length: 65537")).contains(" 413 ", "64 KiB");
  }

  @Test
  void anUnexpectedFailureShowsNothingOfItself() throws IOException {
    assertThat(call(open, "GET /broken")).contains(" 500 ").doesNotContain("hunter2");
  }

  @Test
  void servesTlsAndTakesUpARenewedCertificate() throws IOException {
    Certificates authority = new Certificates();
    Certificates.Pair first = authority.issue("localhost", "ec");
    Certificates.Pair second = authority.issue("renewed", "ec");
    int port = serve("secret", null, null, new Tls(null, first.cert(), first.key()));
    Tls client = new Tls(authority.authority(), null, null);
    assertThat(subject(client, port)).isEqualTo("CN=localhost");
    assertThatThrownBy(() -> serve("secret", null, null, new Tls(null, first.cert(), second.key())))
        .hasMessageContaining("does not belong to the certificate");

    Files.copy(second.cert(), first.cert(), StandardCopyOption.REPLACE_EXISTING);
    Files.copy(second.key(), first.key(), StandardCopyOption.REPLACE_EXISTING);

    await().atMost(Waits.LIMIT).until(() -> subject(client, port).equals("CN=renewed"));
  }

  private static String subject(Tls client, int port) throws IOException {
    try (var socket =
        (SSLSocket) client.context().getSocketFactory().createSocket("127.0.0.1", port)) {
      assertThat(call(socket, "GET /healthz")).startsWith("HTTP/1.1 200");
      return socket.getSession().getPeerPrincipal().getName();
    }
  }

  private static int serve(String token, String reader, String sender, Tls tls) {
    AdminConfig admin =
        new AdminConfig("127.0.0.1", Ports.free(), token, Map.of(), reader, sender, tls);
    VERTX
        .deployVerticle(
            new AdminServer(admin, () -> true, List.of(ENDPOINTS), Duration.ofMillis(200)))
        .await();
    return admin.port();
  }

  private static String call(int port, String request, String... headers) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      return call(socket, request, headers);
    }
  }

  /** On a bare socket, because the JDK's client refuses to set Host. */
  private static String call(Socket socket, String request, String... headers) throws IOException {
    String body = request.startsWith("POST") ? "{\"reason\":\"100%\"}" : "";
    Map<String, String> lines = new LinkedHashMap<>();
    Stream.concat(
            Stream.of("Host: 127.0.0.1", "Content-Length: " + body.length()), Stream.of(headers))
        .forEach(line -> lines.put(line.split(":")[0], line + "\r\n"));
    socket.setSoTimeout((int) Waits.LIMIT.toMillis());
    socket
        .getOutputStream()
        .write(
            (request + " HTTP/1.1\r\n" + String.join("", lines.values()) + "\r\n" + body)
                .getBytes(UTF_8));
    byte[] answer = new byte[4096];
    return new String(answer, 0, socket.getInputStream().read(answer), UTF_8);
  }
}
