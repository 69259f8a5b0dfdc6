package dev.turnout.app.cli.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code check} tries beside the broker. Each broker's own tests have its findings. */
class CheckTest {
  private static final String GOOD = "{\"message_id\":\"m-1\",\"outcome\":\"success\"}\n";
  private static final String CONFIG =
      """
      admin: {listen: "127.0.0.1:0"}
      routes:
        orders:
          broker: sqlite:shop.db
          source: orders
          legacy: {queue: old, outcomes: "php*.jsonl"}
          shadow: {queue: new, dlq: new.dlq, outcomes: jvm.jsonl}
          key: order_id
          mirror: 100
          abort: {dlq_arrivals: 5, invariants: {paid: {query: "SELECT 7 AS id WHERE 1 = 0"}}}
          rows:
            invoices:
              legacy: {database: "sqlite:shop.db", query: "SELECT * FROM invoices"}
              key: [order_id]
      """;

  @TempDir Path folder;

  @BeforeEach
  void setUp() throws IOException, SQLException {
    try (Connection shop = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        Statement sql = shop.createStatement()) {
      sql.execute(
          "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT, payload TEXT,"
              + " attempts INT, reserved_at INT, available_at INT, created_at INT)");
      sql.execute("CREATE INDEX by_queue ON jobs (queue)");
      sql.execute("CREATE TABLE invoices (order_id INT)");
    }
    Files.writeString(
        folder.resolve("php.jsonl"), "some other record\n" + GOOD + "{\"outcome\":\"fai");
    Files.writeString(folder.resolve("jvm.jsonl"), GOOD);
    Files.writeString(folder.resolve("old.jsonl"), GOOD.replace("success", "ok"));
    Files.writeString(folder.resolve("anonymous.jsonl"), "{\"outcome\":\"success\"}\n");
  }

  @Test
  void findsNothingInASoundSetUpAndLeavesNoStore() throws IOException {
    assertThat(check(CONFIG).assertExit(0).out()).isEqualTo("orders: ok\n");
    assertThat(folder.resolve("turnout.db")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          FROM invoices  | FROM invoice              | 4 | error: rows.invoices: .*no such table: invoice
          [order_id]     | [order]                   | 4 | no column order; correct key.*order_id
          WHERE 1 = 0    | FROM unpaid               | 4 | error: abort.invariants.paid: .*no such table: unpaid
          1 = 0"         | 1 = 0", route_key: order  | 4 | no column order; correct route_key. It has: id
          WHERE 1 = 0    | WHERE 1 = 1               | 0 | warning: abort.invariants.paid: the query returns 1 row already
          jvm.jsonl      | old.jsonl                 | 4 | old.jsonl: `outcome` is "ok"; use success
          jvm.jsonl      | php.jsonl                 | 4 | both legacy and shadow
          jvm.jsonl      | jmv.jsonl                 | 0 | warning: No file matches jmv.jsonl
          jvm.jsonl      | anonymous.jsonl           | 0 | 1 of 1 recent shadow outcomes have no `message_id`
          dlq: new.dlq,  | zone: UTC,                | 0 | on the shadow side; give it a `dlq`
          :0"}           | :0", tls: {cert: a, key: b}} | 4 | turnout: error: admin.tls
          admin: {listen: "127.0.0.1:0"} | store: sqlite:old.jsonl | 4 | turnout: error: .*old.jsonl
          admin: {listen: "127.0.0.1:0"} | reports: {directory: old.jsonl/x} | 4 | change `reports.directory`
          """)
  void namesEachFaultWithItsFix(String from, String to, int exit, String finding)
      throws IOException {
    assertThat(check(CONFIG.replace(from, to)).assertExit(exit).out()).containsPattern(finding);
  }

  @Test
  void aBrokenBrokerHidesNoOtherFault() throws IOException {
    String yaml =
        CONFIG.replace("source:", "table: none\n    source:").replace("[order_id]", "[x]");
    assertThat(check(yaml).assertExit(4).out())
        .contains("none", "Correct that name", "no column x");
  }

  private Command check(String yaml) throws IOException {
    Files.writeString(folder.resolve("turnout.yaml"), yaml);
    return InProcess.turnout(folder, "check");
  }
}
