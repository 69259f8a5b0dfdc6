package dev.turnout.app.evidence;

import static dev.turnout.app.cli.InProcess.turnout;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.connections.Keyring;
import dev.turnout.router.Buckets;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrivacyTest {
  private static final String KEY = "k".repeat(32);
  private static final String DOMAIN = "@people.test";
  private static final String MESSAGE =
      "{\"id\":\"m-%d\",\"type\":\"paid\",\"customer\":{\"email\":\"ann%1$d@people.test\"}}";
  private static final String OUTCOME =
      """
      {"message_id":"m-%d","outcome":"success","key":"ann%1$d@people.test","error_type":"Slow ann%1$d@people.test","rows":{"users":[{"email":"ann%1$d@people.test","plan":"gold-plan"}]},"effects":[{"type":"mail","to":["%s%1$d@people.test"],"subject":"Hi ann%1$d@people.test"}]}
      {"outcome":"ann%1$d@people.test"}
      """;

  private final RedisServer redis = RedisServer.shared();
  private final String source = "q" + UUID.randomUUID();

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRESQL"})
  void theStoreHoldsNoValueAndTheCommandsStillWork(TestDatabase.Kind kind)
      throws SQLException, IOException {
    TestDatabase store = kind.create();
    String config =
        """
        store: "%s"
        store_key: ${STORE_KEY}
        routes:
          orders:
            broker: %s
            source: %s
            key: customer.email
            mirror: 100
            legacy: %3$s.legacy
            shadow: %3$s.shadow
            hash: {key: %s, fields: [email, mail.to, phoen]}
        """
            .formatted(store.url(), redis.url(), source, "h".repeat(32));
    try (Turnout router =
        new Turnout().withEnvironment("STORE_KEY", KEY + "\n").configure(config)) {
      router.start().awaitSplit(0, 100);
      for (int i = 0; i < 3; i++) {
        redis.call("RPUSH", source, MESSAGE.formatted(i));
      }
      Waits.forThat("the copies are kept")
          .until(() -> store.column("SELECT id FROM inert_copies").size() == 3);
      for (int i = 0; i < 3; i++) {
        post(router, "legacy", OUTCOME.formatted(i, "ann"));
        post(router, "shadow", OUTCOME.formatted(i, i == 2 ? "bob" : "ann"));
      }
      assertCommandsInAShellWithoutTheKey(router);
      router.router().stop();
      store.execute(
          "INSERT INTO parked (route, parked_at, side, reason, metadata, body) SELECT route, copied_at, 'legacy', 'large', metadata, body FROM inert_copies WHERE message_id = 'm-0'");
      Path folder = router.folder();

      router.configure(config.replace("${STORE_KEY}", "w".repeat(32)));
      for (String command : List.of("compare", "replay orders", "dlq replay orders", "check")) {
        Command refused = turnout(folder, command.split(" "));
        assertThat(refused.exit()).as(command).isNotZero();
        assertThat(refused.out() + refused.err()).as(command).contains("`store_key`");
      }

      if (kind == TestDatabase.Kind.SQLITE) {
        Command run = router.command("run").assertExit(4);
        assertThat(run.err()).contains("`store_key`");
      }

      router.configure(config.replace("${STORE_KEY}", "n".repeat(32) + "," + KEY));
      Command report = turnout(folder, "compare", "--json", "--show-values");
      assertThat(report.out()).doesNotContain(DOMAIN);
      JsonNode effects = report.json().at("/routes/orders/effects");
      assertThat(effects.path("matched").asInt()).isEqualTo(2);
      assertThat(effects.path("differences").findValuesAsText("column")).containsOnly("mail.to");
      assertThat(turnout(folder, "check").out()).contains("names phoen, which no outcome has had");
      assertThat(turnout(folder, "export", "orders", "m-1").json().at("/message/body").asText())
          .isEqualTo(MESSAGE.formatted(1));
      redis.call("DEL", source + ".shadow", source + ".legacy");
      turnout(folder, "replay", "orders").assertExit(0);
      assertThat(redis.number("LLEN", source + ".shadow")).isEqualTo(3);

      Keyring keys = Keyring.parse("n".repeat(32) + "," + KEY);
      assertThat(contents(store, "", bytes -> bytes)).doesNotContain(DOMAIN, "gold-plan");
      assertThat(contents(store, "parked|inert_copies", bytes -> keys.decrypt(bytes).orElse(bytes)))
          .as("the evidence, decrypted")
          .contains("gold-plan", "~key.")
          .doesNotContain(DOMAIN);
      if (kind == TestDatabase.Kind.SQLITE) {
        store.execute("PRAGMA wal_checkpoint");
        assertThat(Files.readString(Path.of(store.name()), ISO_8859_1)).doesNotContain(DOMAIN);
      }

      turnout(folder, "dlq", "replay", "orders").assertExit(0);
      assertThat(redis.number("LPOS", source + ".legacy", MESSAGE.formatted(0))).isZero();
      assertThat(contents(store, "parked|inert_copies", bytes -> keys.decrypt(bytes).orElse(bytes)))
          .as("the ledger of the replay")
          .doesNotContain(DOMAIN);

      store.execute(
          "INSERT INTO parked (route, parked_at, side, reason, metadata, body) SELECT route, copied_at, 'legacy', 'large', metadata, body FROM inert_copies");
      JsonNode erased =
          turnout(folder, "forget", "orders", "--key", "ann2" + DOMAIN, "--delete-parked", "--json")
              .assertExit(0)
              .json();
      assertThat(List.of("messages", "outcomes", "copies", "parked"))
          .extracting(name -> erased.path(name).asInt())
          .containsExactly(1, 2, 1, 1);
      assertThat(contents(store, "", bytes -> bytes))
          .as("still encrypted")
          .doesNotContain("gold-plan");
      assertThat(contents(store, "", bytes -> keys.decrypt(bytes).orElse(bytes)))
          .contains("m-1")
          .doesNotContain("\"m-2", "ann2@");
    }
  }

  private static void assertCommandsInAShellWithoutTheKey(Turnout router) throws IOException {
    String config = Files.readString(router.file());
    Path shell = Scratch.folder("shell");
    Path file = shell.resolve("turnout.yaml");
    Files.writeString(file, config);
    assertThat(turnout(shell, "status").out()).contains("orders");
    turnout(shell, "rollback", "orders").assertExit(0);

    Files.writeString(file, config.replace("${STORE_KEY}", "w".repeat(32)));
    turnout(shell, "resume", "orders").assertExit(0);
    turnout(shell, "rollback", "orders").assertExit(0);
    assertThat(turnout(shell, "status").assertExit(0).out()).containsIgnoringCase("rolled back");
    assertThat(
            turnout(shell, "explain", "orders", "--key", "ann" + DOMAIN, "--json")
                .json()
                .path("bucket")
                .asInt())
        .as("the bucket of the plain key")
        .isEqualTo(Buckets.of("orders", "ann" + DOMAIN));
    turnout(shell, "resume", "orders").assertExit(0);
  }

  private static void post(Turnout router, String side, String lines) {
    HttpRequest.Builder request =
        router
            .request("/api/routes/orders/" + side + "/outcomes")
            .POST(HttpRequest.BodyPublishers.ofString(lines));
    assertThat(router.send(request).body()).contains("\"accepted\"");
  }

  /** Every value of every table but those left out, with each binary one passed through that. */
  private static String contents(TestDatabase store, String leftOut, UnaryOperator<byte[]> open)
      throws SQLException {
    StringBuilder all = new StringBuilder();
    List<String> tables =
        store.column(
            store.server() == null
                ? "SELECT name FROM sqlite_master WHERE type = 'table'"
                : "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
    for (String table : tables.stream().filter(name -> !name.matches(leftOut)).toList()) {
      try (Connection connection = store.connect();
          Statement statement = connection.createStatement();
          ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
        while (rows.next()) {
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            Object value = rows.getObject(i);
            all.append(
                value instanceof byte[] bytes ? new String(open.apply(bytes), ISO_8859_1) : value);
          }
        }
      }
    }
    return all.toString();
  }
}
