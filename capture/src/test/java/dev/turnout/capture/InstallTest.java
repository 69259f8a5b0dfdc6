package dev.turnout.capture;

import static dev.turnout.capture.CapturedShop.invoice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.capture.install.CaptureInstaller;
import dev.turnout.capture.install.CaptureStatus;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.ReplicatedDatabase;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InstallTest {
  static List<String> leftOver(TestDatabase database) {
    return database.column(
        switch (database.kind()) {
          case SQLITE -> "SELECT name FROM sqlite_master WHERE name LIKE '%turnout%'";
          case POSTGRESQL ->
              "SELECT name FROM (SELECT relname FROM pg_class UNION SELECT proname FROM pg_proc UNION SELECT tgname FROM pg_trigger) n (name) WHERE name LIKE '%turnout%'";
          case MARIADB ->
              "SELECT name FROM (SELECT table_schema s, table_name name FROM information_schema.tables UNION SELECT routine_schema, routine_name FROM information_schema.routines UNION SELECT trigger_schema, trigger_name FROM information_schema.triggers) n WHERE s = DATABASE() AND name LIKE '%turnout%'";
        });
  }

  @ParameterizedTest
  @EnumSource
  void theLastRouteToBeRemovedLeavesNothing(Kind kind) {
    CapturedShop shop = CapturedShop.on(kind);
    CaptureConfig other =
        new CaptureConfig(shop.config.database(), shop.config.sandbox(), Set.of("jobs"), Set.of());
    try (CaptureInstaller installer = CaptureInstaller.applying("mail", other)) {
      assertThat(installer.withInsertIdsChecked().install()).containsExactly("jobs");
    }
    assertThat(shop.problem()).isEmpty();

    shop.remove();
    assertThat(shop.problem()).contains("not installed");
    assertThat(CaptureStatus.problem("mail", other, true)).isEmpty();
    try (CaptureInstaller installer = CaptureInstaller.applying("mail", other)) {
      assertThat(installer.remove()).isEmpty();
    }
    assertThat(leftOver(shop.production)).isEmpty();
  }

  @OnServers
  void thePrintedSqlChangesNothingAndInstallsThroughTheUsualClient(Kind kind) throws SQLException {
    TestDatabase database = kind.create();
    CapturedShop.schema(kind).forEach(database::execute);
    CapturedShop shop = new CapturedShop(database, database);
    StringWriter printed = new StringWriter();
    try (CaptureInstaller installer =
        CaptureInstaller.printing("orders", shop.config, new PrintWriter(printed))) {
      installer.install();
    }
    assertThat(leftOver(database)).isEmpty();
    assertThat(printed.toString()).doesNotContain(DatabaseServer.PASSWORD);

    ProcessBuilder client =
        kind == Kind.POSTGRESQL
            ? new ProcessBuilder("psql", "-v", "ON_ERROR_STOP=1", database.url())
            : new ProcessBuilder(
                "mariadb",
                "-h127.0.0.1",
                "-P" + database.server().port(),
                "-u" + DatabaseServer.USER,
                "-p" + DatabaseServer.PASSWORD,
                database.name());
    Command.run(
            client.redirectInput(
                Scratch.write(Scratch.folder("sql").resolve("install.sql"), printed.toString())
                    .toFile()))
        .assertExit(0);
    shop.live("m", invoice(1, 1));
    assertThat(shop.problem()).isEmpty();
    assertThat(shop.refusal("m")).isEmpty();
  }

  @OnServers
  void nothingThatBreaksCaptureFailsAWriteAndEachShowsAsStale(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    Map<String, String> problems = new LinkedHashMap<>();
    problems.put("ALTER TABLE customers DROP COLUMN name", "table customers is new or has changed");
    problems.put(
        "ALTER TABLE invoices ADD COLUMN note TEXT", "table invoices is new or has changed");
    problems.put(
        "CREATE TABLE refunds (id INT PRIMARY KEY)", "table refunds is new or has changed");
    problems.put("DROP TABLE refunds", "table refunds is gone");
    problems.put(
        "ALTER TABLE turnout_journal DROP COLUMN new_row", "the journal is missing or altered");
    problems.put("DROP TABLE turnout_journal", "the journal is missing or altered");
    problems.put(
        kind == Kind.POSTGRESQL
            ? "ALTER TABLE invoices DISABLE TRIGGER turnout_capture"
            : "DROP TRIGGER turnout_" + Tokens.of("", "invoices") + "_after_insert",
        "a trigger of invoices");
    int order = 0;
    for (Map.Entry<String, String> problem : problems.entrySet()) {
      shop.production.execute(problem.getKey());
      shop.live("stale " + ++order, invoice(order, 1));
      assertThat(shop.production.column("SELECT id FROM invoices")).hasSize(order);
      assertThat(shop.problem()).contains("Capture is stale", problem.getValue());

      shop.install().live("mended " + ++order, invoice(order, 1));
      assertThat(shop.problem()).isEmpty();
      assertThat(shop.shadow("mended " + order).at("/live/changes")).hasSize(2);
    }
  }

  @OnServers
  void anAttemptThatLostAChangeIsNeverCompared(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.production.execute("ALTER TABLE turnout_journal ADD CHECK (table_name <> 'customers')");
    shop.live("m", invoice(1, 1));

    assertThat(shop.production.column("SELECT balance FROM customers WHERE id = 1"))
        .containsExactly("101");
    assertThat(shop.refusal("m")).isEqualTo("journal_failed");
  }

  @OnServers
  void recordingsOutliveARepeatedInstallButNotAChangeOfSchema(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));
    assertThat(shop.install().refusal("m")).isEmpty();

    shop.production.execute("ALTER TABLE customers ADD COLUMN tier INT");
    assertThat(shop.install().refusal("m")).isEqualTo("reinstalled");
  }

  @Test
  void theApplicationsOwnLoginNeedsNoRightsOnPostgresql() throws SQLException {
    CapturedShop shop = CapturedShop.on(Kind.POSTGRESQL);
    String role = "role_" + shop.production.name();
    shop.production.execute(
        "CREATE ROLE %1$s; GRANT ALL ON customers, invoices, invoices_id_seq TO %1$s"
            .formatted(role));
    shop.live("m", "SET ROLE " + role, invoice(1, 1)[0], invoice(1, 1)[1]);

    assertThat(shop.shadow("m").at("/live/changes")).hasSize(2);
  }

  @Test
  void theInstallerMustBeAbleToReadEverySequenceOnPostgresql() {
    TestDatabase database = Kind.POSTGRESQL.create();
    CapturedShop.schema(Kind.POSTGRESQL).forEach(database::execute);
    String role = "installer_" + database.name();
    database.execute("CREATE ROLE %1$s LOGIN PASSWORD '%1$s'".formatted(role));
    String url = database.url().replaceFirst("//.*@", "//%1$s:%1$s@".formatted(role));
    Database login = Database.of(Url.parse(url), Path.of(""));

    try (CaptureInstaller installer =
        CaptureInstaller.applying("orders", new CaptureConfig(login, login, null, Set.of()))) {
      assertThatThrownBy(installer::install).hasMessageContaining("sequences invoices_id_seq");
    }
  }

  @OnServers
  void aJournalThatLacksAColumnIsRenewedOnTheReplicaToo(Kind kind) throws SQLException {
    try (ReplicatedDatabase both = ReplicatedDatabase.create(kind, CapturedShop.schema(kind))) {
      CapturedShop shop = new CapturedShop(both.production(), both.replica()).install();
      shop.live("before", invoice(1, 1));
      both.production().execute("ALTER TABLE turnout_journal DROP COLUMN given");
      both.caughtUp();
      if (kind == Kind.POSTGRESQL) {
        both.replica().execute("ALTER TABLE turnout_journal DROP COLUMN given");
      }
      assertThat(shop.problem()).contains("the journal is missing or altered");

      shop.install().live("after", invoice(2, 1));
      both.caughtUp();
      assertThat(shop.problem()).isEmpty();
      assertThat(shop.shadow("after").at("/live/changes")).hasSize(2);
    }
  }

  @Test
  void aPublicationThatAnotherSubscriberMayReadIsLeftAlone() {
    try (ReplicatedDatabase both =
        ReplicatedDatabase.create(Kind.POSTGRESQL, CapturedShop.schema(Kind.POSTGRESQL))) {
      CapturedShop shop = new CapturedShop(both.production(), both.replica());
      both.production()
          .column("SELECT pg_create_logical_replication_slot('warehouse', 'pgoutput')");

      assertThatThrownBy(shop::install).hasMessageContaining("replication slots warehouse");
      assertThat(leftOver(both.production())).isEmpty();

      both.production().column("SELECT pg_drop_replication_slot('warehouse')");
      assertThat(shop.install().problem()).isEmpty();
    }
  }

  @Test
  void aTableWhoseInsertIdsATriggerWouldSpoilIsRefused() throws SQLException {
    try (MariaDbServer server = new MariaDbServer(false, "--performance-schema=ON")) {
      TestDatabase database = server.newDatabase();
      CapturedShop.schema(Kind.MARIADB).forEach(database::execute);
      CapturedShop shop = new CapturedShop(database, database);
      database.execute("INSERT INTO invoices (order_id, customer_id) VALUES (LAST_INSERT_ID(), 1)");
      shop.install().remove();

      assertThat(nextNumber(database)).containsExactly("101");
      assertThatThrownBy(shop::install).hasMessageContaining("insert id 0: UPDATE `customers`");

      database.execute("CREATE TRIGGER idle AFTER UPDATE ON customers FOR EACH ROW SET @seen = 1");
      assertThat(nextNumber(database)).as("the reason: any trigger does it").isEmpty();
    }
  }

  @Test
  void noTableOnMariaDbGetsItsFirstTriggerUntilInsertIdsAreChecked() throws SQLException {
    TestDatabase database = Kind.MARIADB.create();
    CapturedShop.schema(Kind.MARIADB).forEach(database::execute);
    CapturedShop shop = new CapturedShop(database, database);

    assertThatThrownBy(() -> installUnchecked(shop)).hasMessageContaining("--insert-ids-checked");
    assertThat(leftOver(database)).isEmpty();
    assertThat(nextNumber(database)).containsExactly("101");
    // MySQL has seen that statement, and would refuse its table.
    database.execute("TRUNCATE performance_schema.events_statements_summary_by_digest");

    assertThat(installUnchecked(shop.install())).containsExactly("customers", "invoices");
    database.execute("CREATE TABLE counters (n INT)");
    assertThatThrownBy(() -> installUnchecked(shop)).hasMessageContaining("--insert-ids-checked");
  }

  @OnServers
  void anotherRoutesCommandsGiveANewTableNoTrigger(Kind kind) {
    CapturedShop shop = CapturedShop.on(kind);
    CaptureConfig mail =
        new CaptureConfig(
            shop.config.database(), shop.config.sandbox(), Set.of("invoices"), Set.of());
    String triggers =
        "SELECT DISTINCT event_object_table FROM information_schema.triggers WHERE trigger_schema = "
            + (kind == Kind.MARIADB ? "DATABASE()" : "current_schema()");
    shop.production.execute("CREATE TABLE counters (n INT)");

    try (CaptureInstaller installer = CaptureInstaller.applying("mail", mail)) {
      installer.install();
    }
    assertThat(CaptureStatus.problem("mail", mail, true)).isEmpty();
    assertThat(shop.production.column(triggers)).containsOnly("customers", "invoices");

    shop.production.execute("DROP TABLE customers");
    shop.production.execute("DROP TABLE invoices");
    try (CaptureInstaller installer = CaptureInstaller.applying("mail", mail)) {
      assertThat(installer.remove()).containsExactly("orders");
    }
    assertThat(shop.production.column(triggers)).isEmpty();
    assertThat(shop.problem()).contains("table counters is new");
    assertThat(shop.install().problem()).isEmpty();
  }

  @Test
  void aTriggerWithAnotherInstallsArgumentsFailsNoWrite() throws SQLException {
    CapturedShop shop = CapturedShop.on(Kind.POSTGRESQL);
    shop.production.execute(
        "DROP TRIGGER turnout_capture ON invoices; CREATE TRIGGER turnout_capture AFTER INSERT ON invoices FOR EACH ROW EXECUTE FUNCTION turnout_capture('invoices', 'payload')");

    shop.production.execute(invoice(1, 1)[0]);
    shop.live("m", invoice(2, 1));

    assertThat(shop.production.column("SELECT order_id FROM invoices")).containsOnly("1", "2");
  }

  private static List<String> installUnchecked(CapturedShop shop) {
    try (CaptureInstaller installer = CaptureInstaller.applying("orders", shop.config)) {
      return installer.install();
    }
  }

  private static List<String> nextNumber(TestDatabase database) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          "UPDATE customers SET balance = LAST_INSERT_ID(balance + 1) WHERE id = 1",
          Statement.RETURN_GENERATED_KEYS);
      ResultSet ids = statement.getGeneratedKeys();
      return ids.next() ? List.of(ids.getString(1)) : List.of();
    }
  }

  @Test
  void aTableThatCannotBeRolledBackIsRefused() {
    assertThatThrownBy(
            () -> CapturedShop.on(Kind.MARIADB, "CREATE TABLE hits (id INT) ENGINE = MyISAM"))
        .hasMessageContaining("Table hits is not InnoDB");
  }
}
