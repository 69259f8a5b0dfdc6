package dev.turnout.app.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.run.TurnoutService;
import dev.turnout.common.Machine;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The history says who made each change, and why. */
class HistoryTest {
  private static final String ROUTE =
      """
      routes:
        orders:
          broker: sqlite:jobs.db
          table: jobs
          source: orders
          legacy: old
          candidate: new
          key: order_id
      """;

  @TempDir Path folder;
  private final int port = Ports.free();

  @Test
  void namesTheTokenOrTheUserWithTheReason() throws Exception {
    Path file = folder.resolve("turnout.yaml");
    Scratch.write(
        file,
        ROUTE
            + "admin: {listen: \"127.0.0.1:%d\", tokens: {ann: first, bo: second}, read_token: third}"
                .formatted(port));
    try (Connection jobs = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("jobs.db"));
        Statement statement = jobs.createStatement()) {
      statement.execute(
          "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT, payload TEXT, attempts INTEGER, reserved_at INTEGER, available_at INTEGER, created_at INTEGER)");
    }
    String user = requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name"));
    String me = "by " + user + "@" + Machine.name();

    try (TurnoutService service = TurnoutService.start(file, Map.of())) {
      Waits.forThat("the route is consuming").until(service::isReady);
      assertThat(post("rollback", "ann", "a name is no token")).isEqualTo(401);
      assertThat(post("rollback", "third", "may only read")).isEqualTo(403);
      assertThat(post("rollback", "first", "a cent\\noff")).isEqualTo(200);
      turnout("rollback", "orders", "--reason", "seen too").assertExit(0);
      assertThat(turnout("status", "--json").out())
          .contains("rolled back by ann over HTTP: a cent off")
          .contains("\"" + Machine.name() + "/");
      assertThat(post("resume", "second", "fixed")).isEqualTo(200);
      turnout("share", "orders", "5", "--reason", "first step").assertExit(0);
      turnout("rollback", "orders").assertExit(0);
      turnout("resume", "orders", "--reason", "a drill").assertExit(0);
    }

    assertThat(turnout("history").out())
        .containsSubsequence(
            "rolled back by ann over HTTP: a cent off",
            "again rolled back " + me + ": seen too",
            "resumed by bo over HTTP: fixed",
            "share set to 5 in the file " + me + ": first step",
            "rolled back " + me + "\n",
            "resumed " + me + ": a drill");
  }

  @Test
  void twoNamesCannotShareAToken() {
    Scratch.write(folder.resolve("turnout.yaml"), ROUTE + "admin: {tokens: {ann: x1, bo: x1}}");

    assertThat(turnout("history").err()).contains("admin.tokens.bo is the same as another token");
  }

  private Command turnout(String... arguments) {
    return InProcess.turnout(folder, arguments);
  }

  private int post(String action, String token, String reason) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + port + "/api/routes/orders/" + action))
            .header("Authorization", "Bearer " + token)
            .POST(HttpRequest.BodyPublishers.ofString("{\"reason\": \"" + reason + "\"}"))
            .build();
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}
