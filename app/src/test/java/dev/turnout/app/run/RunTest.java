package dev.turnout.app.run;

import static dev.turnout.testkit.TestRoute.between;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code turnout run} as a process, on a SQLite jobs table. */
class RunTest extends OnJobsTable {
  private static final String OUTCOMES = "/api/routes/orders/candidate/outcomes";

  @Test
  void followsEveryKindOfEditAndKeepsTheHistory() throws IOException {
    route.configure(10, 0).start();
    String yaml = Files.readString(turnout.file());

    route.configure(20, 0);
    turnout.awaitSplit(20, 0);

    command("share", "orders", "30").assertExit(0);
    turnout.awaitSplit(30, 0);

    // As the kubelet does it: the file is a link into ..data, and that link is swapped.
    for (int share : new int[] {40, 50}) {
      Path version = Files.createDirectory(turnout.folder().resolve("..v" + share));
      Files.writeString(
          version.resolve("turnout.yaml"), yaml.replace("share: 10", "share: " + share));
      link(turnout.folder().resolve("..data"), version.getFileName());
      if (!Files.isSymbolicLink(turnout.file())) {
        link(turnout.file(), Path.of("..data/turnout.yaml"));
      }
      turnout.awaitSplit(share, 0);
    }

    assertThat(turnout.router().stop()).isZero();
    assertThat(turnout.router().log()).contains("share 10 -> 20", "share 40 -> 50");
    assertThat(store.column("SELECT share FROM history WHERE cause = 'step' ORDER BY id"))
        .containsExactly("10", "20", "30", "40", "50");
    assertThat(command("history").assertExit(0).out())
        .containsSubsequence("start", "step", "share 10, mirror 0")
        .contains("reload       share 40 -> 50");
  }

  @Test
  void badEditChangesNothingButALowerShare() {
    route.configure(50, 0).start();
    route.configure(0, 100, "mirorr: 5");
    turnout.awaitSplit(0, 0);
    List<TestMessage> samples = route.publish(100);
    route.awaitIn(samples, route.legacy);
    turnout.router().awaitThat("it says why", () -> turnout.log().contains("not in force"));
    assertThat(turnout.log()).contains("mirorr");

    route.configure(0, 100);
    turnout.awaitSplit(0, 100);
  }

  @Test
  void statusAndRollbackReachARouterWhoseFileNoLongerLoads() throws IOException {
    route.configure(50, 0).start();
    route.publish(100);
    turnout.router().awaitThat("all are routed", () -> broker.isDrained(route.source));
    String broken = Files.readString(turnout.file()).replace("key:", "key: [");

    Files.writeString(turnout.file(), "store: sqlite:other.db\n" + broken);
    assertThat(command("rollback", "orders").assertExit(2).err())
        .contains("Nothing is rolled back");
    assertThat(turnout.folder().resolve("other.db")).doesNotExist();

    Files.writeString(turnout.file(), broken);
    Command status = command("status").assertExit(2);
    assertThat(status.out()).contains("share       50, effective");
    assertThat(status.err()).contains("is not valid YAML");
    command("rollback", "ordrs").assertExit(2);
    assertThat(command("rollback", "orders").assertExit(0).err())
        .contains("did not stop the rollback");

    turnout.awaitSplit(0, 0);
    turnout.router().awaitThat("it has reclaimed", () -> broker.isDrained(route.candidate));
    assertThat(broker.take(route.legacy)).hasSize(100);
    assertThat(command("status", "--json").json().at("/routes/orders/latched").asBoolean())
        .isTrue();
  }

  @Test
  void startsARouteAddedByAReloadAndStoresItsCopiesInertly() throws IOException {
    route.configure(0, 0).start();
    String second =
        broker.routeYaml()
            + "\nsource: billing\nlegacy: billing.legacy\nkey: order_id\nmirror: 100";
    Files.writeString(
        turnout.file(),
        Files.readString(turnout.file())
            .replace("routes:\n", "routes:\n  billing:\n" + second.indent(4)));
    broker.insert("billing", List.of("{\"order_id\":1}", "not json", "{\"order_id\":null}"));
    route.publish(10);
    route.awaitAll();
    turnout
        .router()
        .awaitThat(
            "all are copied",
            () ->
                turnout.metric("turnout_routed_total", "route=\"billing\"", "side=\"shadow\"")
                    == 3);

    assertThat(broker.take("billing.legacy"))
        .containsExactly("{\"order_id\":1}", "not json", "{\"order_id\":null}");
    assertThat(turnout.router().stop()).isZero();
    assertThat(store.column("SELECT count(*) FROM inert_copies WHERE route = 'billing'"))
        .containsExactly("3");
    JsonNode reasons = command("status", "billing", "--json").json().at("/routes/billing/reasons");
    assertThat(reasons.toString()).isEqualTo("{\"bucket\":1,\"key_null\":1,\"unreadable\":1}");
  }

  @Test
  void routesAndRollsBackWhileTheStoreIsLockedAndCountsAllOfIt() throws SQLException {
    route.configure(30, 0).start();
    List<TestMessage> split;
    try (Connection other = store.connect();
        Statement lock = other.createStatement()) {
      lock.execute("BEGIN EXCLUSIVE");
      split = route.publish(300);
      route.awaitAll();
      route.configure(0, 0);
      turnout.awaitSplit(0, 0);
      route.awaitIn(route.publish(300), route.legacy);
      assertThat(command("rollback", "orders").assertExit(0).err())
          .contains("Only the broker has the rollback");
      lock.execute("ROLLBACK");
    }
    Waits.forThat("the step is stored")
        .until(
            () ->
                store
                    .column("SELECT share FROM history WHERE cause = 'step' ORDER BY id")
                    .equals(List.of("30", "0")));
    assertThat(turnout.router().stop()).isZero();
    JsonNode routed = command("status", "--json").json().at("/routes/orders/routed");
    assertThat(routed.path("candidate").asInt()).isEqualTo(between(0, 30, split).size());
    assertThat(routed.path("legacy").asInt()).isEqualTo(600 - between(0, 30, split).size());
  }

  @Test
  void takesOutcomesOverHttpButNotFromAWebPage() {
    route.configure(10, 0).start();
    String line =
        "{\"message_id\":\"m-1\",\"job_type\":\"pay\",\"attempt\":1,\"outcome\":\"success\",\"error_type\":\"100%\"}\n";

    HttpResponse<String> stored =
        turnout.send(
            post(OUTCOMES, line).header("Content-Type", "application/x-www-form-urlencoded"));
    assertThat(stored.statusCode()).isEqualTo(200);
    assertThat(stored.body()).contains("\"accepted\" : 1");
    assertThat(turnout.send(post(OUTCOMES, "{\"outcome\":\"maybe\"}")).statusCode()).isEqualTo(422);
    assertThat(
            turnout.send(post(OUTCOMES, line).header("Origin", "https://example.org")).statusCode())
        .isEqualTo(403);
    assertThat(turnout.send(post("/api/routes/orders/nobody/outcomes", line)).statusCode())
        .isEqualTo(404);
    assertThat(turnout.send(post(OUTCOMES, " ".repeat((16 << 20) + 1))).statusCode())
        .isEqualTo(413);

    Command second = turnout.command("run").assertExit(4);
    assertThat(second.err()).contains("Cannot listen on 127.0.0.1:").doesNotContain("\tat ");
  }

  @Test
  void tokenGuardsEverythingButTheProbes() throws IOException {
    route.configure(10, 0);
    Files.writeString(
        turnout.file(),
        Files.readString(turnout.file()).replace("admin: {", "admin: {token: \"${TOKEN}\", "));
    turnout.withEnvironment("TOKEN", "a-long-enough-secret").start();

    assertThat(turnout.get("/healthz").statusCode()).isEqualTo(200);
    assertThat(turnout.get("/metrics").statusCode()).isEqualTo(401);
    assertThat(
            turnout.send(post(OUTCOMES, "").header("Authorization", "Bearer guess")).statusCode())
        .isEqualTo(401);
    assertThat(
            turnout
                .send(
                    turnout
                        .request("/metrics")
                        .header("Authorization", "Bearer a-long-enough-secret"))
                .body())
        .contains("turnout_share_percent{route=\"orders\"} 10.0");
    assertThat(turnout.router().log()).doesNotContain("a-long-enough-secret");
  }

  private HttpRequest.Builder post(String path, String body) {
    return turnout.request(path).POST(BodyPublishers.ofString(body));
  }

  private static void link(Path name, Path target) throws IOException {
    Files.move(
        Files.createSymbolicLink(name.resolveSibling("..next"), target),
        name,
        StandardCopyOption.ATOMIC_MOVE);
  }
}
