package dev.turnout.capture;

import static dev.turnout.capture.CapturedShop.invoice;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.install.CaptureInstaller;
import dev.turnout.capture.session.CaptureSession;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a shadow's list of changes says, as the worker library gets it. */
class ReportedChangesTest {
  @ParameterizedTest
  @EnumSource
  void whatIsIgnoredIsRewoundAndNeverReported(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE logins (id INT PRIMARY KEY, address VARCHAR(40))",
            "CREATE TABLE cards (id INT PRIMARY KEY, name VARCHAR(40), pin VARCHAR(40))");
    ignore(shop, "customers.name", "logins", "pin");
    JsonNode changes =
        onBothSides(
            shop,
            "UPDATE customers SET name = 'secret', balance = 5 WHERE name = 'Ann'",
            "INSERT INTO logins VALUES (1, 'secret')",
            "INSERT INTO cards VALUES (1, 'Visa', 'secret')");

    assertThat(changes.toString()).doesNotContain("secret", "Ann").contains("Visa");
    assertThat(changes.at("/shadow/changes")).hasSize(3).isEqualTo(changes.at("/live/changes"));
    JsonNode update = changes.at("/shadow/changes/0");
    assertThat(update.at("/new/balance").asInt()).isEqualTo(5);
    assertThat(update.at("/new/name")).isNotEqualTo(update.at("/old/name"));
    assertThat(changes.at("/shadow/changes/1/new/id").asText()).startsWith(ReportedValues.HIDDEN);
    assertThat(shadow(shop).at("/live/changes/0/new/name")).isNotEqualTo(update.at("/new/name"));
  }

  @ParameterizedTest
  @EnumSource
  void anIgnoredIdStaysReadableAndAnIgnoredNaturalKeyDoesNot(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE events (id VARCHAR(36) PRIMARY KEY)",
            "CREATE TABLE readers (email VARCHAR(40) PRIMARY KEY)");
    ignore(shop, "id", "email");
    JsonNode changes =
        onBothSides(
            shop,
            "INSERT INTO events VALUES ('0a1b2c3d-0000-4000-8000-00000000000a')",
            invoice(1, 1)[0],
            "INSERT INTO readers VALUES ('secret')");

    assertThat(changes.at("/live/changes/0/new/id").asText()).startsWith("0a1b2c3d");
    assertThat(changes.at("/live/changes/1/new/id").asInt()).isOne();
    assertThat(changes.toString()).doesNotContain("secret");
  }

  @Test
  void anIgnoredSerialNumberStaysReadableAndAnIgnoredRandomTokenDoesNot() throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            Kind.POSTGRESQL,
            "CREATE TABLE passes (id INT PRIMARY KEY, number BIGSERIAL, token UUID DEFAULT gen_random_uuid())");
    ignore(shop, "passes.number", "passes.token");
    JsonNode row = onBothSides(shop, "INSERT INTO passes VALUES (5)").at("/live/changes/0/new");

    assertThat(row.path("number").asInt()).isOne();
    assertThat(row.path("token").asText()).startsWith(ReportedValues.HIDDEN);
  }

  @OnServers
  void aKeyThatIsListedOnceTheRecordingHasBeenReadIsRewoundToo(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));
    shop.live("later", invoice(2, 1));
    try (Connection connection = shop.sandbox.connect()) {
      CaptureSession session = session(shop, connection);
      session.prepare();
      if (kind == Kind.MARIADB) {
        connection.rollback();
      }
      shop.list("m:ann", "later:ann");

      assertThat(session.rewind()).doesNotContain("not_comparable");
      assertThat(new Sql(connection).number("SELECT COUNT(*) FROM invoices")).isZero();
    }
  }

  @OnServers
  void aRecordingThatIsPrunedOnceItHasBeenReadIsNotCompared(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));
    try (Connection connection = shop.sandbox.connect()) {
      CaptureSession session = session(shop, connection);
      session.prepare();
      if (kind == Kind.MARIADB) {
        connection.rollback();
      }
      shop.production.execute("DELETE FROM turnout_journal WHERE table_name = 'invoices'");

      assertThat(session.rewind()).contains("not_recorded");
    }
  }

  @Test
  void aShadowsPeriodIncludesTheTimeThatItsJobReadsFromPostgresql() throws SQLException {
    JsonNode shadow =
        onBothSides(
                CapturedShop.on(Kind.POSTGRESQL, "CREATE TABLE visits (at BIGINT)"),
                "INSERT INTO visits VALUES ((date_part('epoch', now()) * 1000000)::bigint)")
            .path("shadow");

    assertThat(shadow.at("/changes/0/new/at").asLong())
        .isBetween(shadow.path("from").asLong(), shadow.path("to").asLong());
  }

  private static void ignore(CapturedShop shop, String... names) {
    CaptureConfig config =
        new CaptureConfig(shop.config.database(), shop.config.sandbox(), null, Set.of(names));
    try (CaptureInstaller installer = CaptureInstaller.applying(CapturedShop.ROUTE, config)) {
      installer.install();
    }
  }

  private static JsonNode onBothSides(CapturedShop shop, String... statements) throws SQLException {
    try (Connection connection = shop.production.connect()) {
      CaptureSession session = session(shop, connection);
      session.mark();
      run(connection, statements);
      session.beforeCommit();
      connection.commit();
      session.finish("success", null, null);
    }
    return shadow(shop, statements);
  }

  private static JsonNode shadow(CapturedShop shop, String... statements) throws SQLException {
    try (Connection connection = shop.sandbox.connect()) {
      CaptureSession session = session(shop, connection);
      session.prepare();
      session.rewind();
      run(connection, statements);
      JsonNode changes = TestJson.parse(session.changes());
      connection.rollback();
      return changes;
    }
  }

  private static CaptureSession session(CapturedShop shop, Connection connection)
      throws SQLException {
    // A test's pauses are longer than a shadow's may be.
    if (shop.sandbox.kind() != Kind.SQLITE) {
      new Sql(connection)
          .execute(
              shop.sandbox.kind() == Kind.MARIADB
                  ? "SET @turnout_lock_ms = 60000"
                  : "SET turnout.lock_ms = 60000");
    }
    connection.setAutoCommit(false);
    return CaptureSession.of(connection, shop.config.database(), CapturedShop.ROUTE, "m");
  }

  private static void run(Connection connection, String... statements) throws SQLException {
    for (String statement : statements) {
      new Sql(connection).execute(statement);
    }
  }
}
