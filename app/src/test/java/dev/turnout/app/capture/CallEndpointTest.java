package dev.turnout.app.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.capture.Sql;
import dev.turnout.capture.calls.RecordingCipher;
import dev.turnout.connections.Keyring;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Both sides are consumers in another language, which have only SQL and HTTP. */
class CallEndpointTest {
  private static final String KEY = "k".repeat(32);
  private static final String JOB = "UPDATE stock SET qty = qty - 1, note = random()::text";

  private final TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
  private final RedisServer redis = RedisServer.shared();
  private final String source = "q" + UUID.randomUUID();
  private final Turnout turnout = new Turnout();

  @Test
  void aShadowGetsTheRecordedAnswersAndItsCallsAreCompared() throws SQLException {
    database.execute("CREATE TABLE stock (id INT PRIMARY KEY, qty INT, note TEXT)");
    database.execute("INSERT INTO stock VALUES (1, 10, '')");
    try (turnout) {
      String config =
          """
          store_key: %4$s
          routes:
            orders:
              broker: %1$s
              source: %2$s
              key: customer
              mirror: 100
              legacy: {queue: %2$s.legacy}
              shadow: {queue: %2$s.shadow}
              hash: {key: %4$s, fields: [body.amount]}
              capture: {database: "%3$s", sandbox: "%3$s", key: %4$s, ignore: [stock.note]}
          """
              .formatted(redis.url(), source, database.url(), KEY);
      turnout.configure(config.replace(", ignore: [stock.note]", ""));
      turnout.command("capture", "install", "orders").assertExit(0);
      turnout.configure(config);
      turnout.start().awaitSplit(0, 100);
      runLegacy("right", KEY);
      runLegacy("wrong", null);
      runLegacy("locked", "x".repeat(32));
      Waits.forThat("the copies are sent")
          .until(() -> redis.number("LLEN", source + ".shadow") == 3);

      assertThat(call("right", "/v1/charges", "amount=5").statusCode()).isEqualTo(503);
      HttpResponse<String> charged = call("right", "/v1/charges", "amount=5");
      assertThat(charged.body()).isEqualTo("ch_right");
      assertThat(charged.headers().firstValue("Turnout-Answer")).hasValue("recorded");
      assertThat(charged.headers().firstValue("Request-Id")).hasValue("r1");
      runShadow("right");

      call("wrong", "/v1/charges", "amount=6");
      assertThat(call("wrong", "/v1/charges", "amount=6").body()).isEqualTo("ch_wrong");
      HttpResponse<String> unknown = call("wrong", "/v1/refunds", "amount=6");
      assertThat(unknown.statusCode()).isEqualTo(502);
      assertThat(unknown.headers().firstValue("Turnout-Answer")).hasValue("not_recorded");
      runShadow("wrong");

      assertThat(call("locked", "/v1/charges", "amount=5").body()).contains("`capture.key`");
      runShadow("locked");
      assertThat(InProcess.turnout(turnout.folder(), "check").out())
          .contains("encrypted with another key");

      JsonNode changes =
          Waits.forThat("both are compared")
              .until(
                  () -> turnout.command("compare", "--json").json().at("/routes/orders/changes"),
                  counts ->
                      counts.path("matched").asInt() + counts.path("mismatched").asInt() == 2);
      assertThat(changes.path("matched").asInt()).isOne();
      assertThat(changes.path("reasons").toString()).contains("journal_failed");
      assertThat(changes.path("differences").findValuesAsText("column"))
          .containsExactlyInAnyOrder(
              "POST /v1/charges.body.amount",
              "POST /v1/charges.credentials.authorization",
              "POST /v1/refunds");
    }
  }

  /** Its charge meets a 503, and succeeds when it is repeated. */
  private void runLegacy(String id, @Nullable String key) throws SQLException {
    redis.call(
        "RPUSH", source, "{\"id\":\"%s\",\"type\":\"paid\",\"customer\":\"%1$s\"}".formatted(id));
    Waits.forThat("it is routed").until(() -> redis.call("LPOP", source + ".legacy") != null);
    String calls = "[%s,%s]".formatted(charge(503, ""), charge(200, "ch_" + id));
    try (Connection connection = database.connect()) {
      Sql sql = new Sql(connection);
      sql.update("CALL turnout_attempt('orders', ?)", id);
      sql.execute(JOB);
      sql.update(
          "CALL turnout_finish('success', ?, NULL, NULL)",
          RecordingCipher.encrypt(key == null ? null : Keyring.parse(key), calls));
    }
    report("legacy", id, "effects", calls);
  }

  private static String charge(int status, String answer) {
    return """
        {"type":"http","method":"POST","url":"https://pay.test/v1/charges","body":"amount=5","credentials":{"authorization":"bearer"},"status":%d,"headers":{"request-id":["r1"]},"answer":"%s"}"""
        .formatted(status, Base64.getEncoder().encodeToString(answer.getBytes(UTF_8)));
  }

  private void runShadow(String id) throws SQLException {
    try (Connection connection = database.connect()) {
      Sql sql = new Sql(connection);
      sql.execute("SET turnout.lock_ms = 60000");
      connection.setAutoCommit(false);
      sql.update("CALL turnout_rewind('orders', ?)", id);
      sql.execute(JOB);
      String changes = sql.text("SELECT turnout_changes()");
      connection.rollback();
      assertThat(TestJson.parse(changes).at("/live/changes/0/new/note").asText())
          .as("the router passes on what was ignored after the install")
          .startsWith("[ignored]");
      report("shadow", id, "changes", TestJson.parse(changes).toString());
    }
  }

  private HttpResponse<String> call(String id, String path, String body) {
    return turnout.send(
        turnout
            .request("/api/routes/orders/calls")
            .header("Turnout-Message-Id", id)
            .header("Turnout-Attempt", "1")
            .header(id.equals("right") ? "Turnout-Authorization" : "Authorization", "Bearer any")
            .header("Turnout-Url", "https://pay.test" + path)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private void report(String side, String id, String field, String json) {
    String line =
        "{\"message_id\":\"%s\",\"job_type\":\"paid\",\"attempt\":1,\"outcome\":\"success\",\"%s\":%s}"
            .formatted(id, field, json);
    assertThat(
            turnout
                .send(
                    turnout
                        .request("/api/routes/orders/" + side + "/outcomes")
                        .POST(HttpRequest.BodyPublishers.ofString(line)))
                .statusCode())
        .isBetween(200, 204);
  }
}
