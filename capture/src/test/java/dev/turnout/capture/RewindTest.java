package dev.turnout.capture;

import static dev.turnout.capture.CapturedShop.invoice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.session.CaptureSession;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.PgBouncer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.ReplicatedDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RewindTest {
  @OnServers
  void aShadowSeesWhatLegacySawAndLeavesNothing(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("earlier", invoice(1, 1));
    shop.live("zoë's", invoice(2, 1));
    shop.live("other key", invoice(3, 2));
    shop.live("later", invoice(4, 1));
    shop.list("earlier:1", "later:1", "zoë's:1", "other key:2");
    int entries = shop.entries();

    assertThat(shop.seenAfterRewind("zoë's", "SELECT order_id FROM invoices ORDER BY 1"))
        .hasToString("[[1], [3]]");
    JsonNode changes = shop.shadow("zoë's", invoice(2, 1));

    for (String side : List.of("live", "shadow")) {
      assertThat(changes.at("/" + side + "/changes")).hasSize(2);
      assertThat(changes.at("/" + side + "/changes/0/generated")).hasToString("[\"id\"]");
      assertThat(changes.at("/" + side + "/changes/1/old/balance").asInt()).isEqualTo(101);
      assertThat(changes.at("/" + side + "/changes/1/new/balance").asInt()).isEqualTo(103);
    }
    assertThat(shop.production.column("SELECT balance FROM customers ORDER BY id"))
        .containsExactly("107", "203");
    assertThat(shop.production.column("SELECT id FROM invoices")).hasSize(4);
    assertThat(shop.entries()).isEqualTo(entries);
  }

  @OnServers
  void aRecordedJobStillLearnsTheIdOfItsNewRow(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("earlier", invoice(1, 1));
    shop.live(
        "m",
        "UPDATE customers SET balance = 0",
        invoice(2, 1)[0],
        "UPDATE customers SET name = 'Anna'",
        "UPDATE customers SET balance = "
            + (kind == Kind.POSTGRESQL ? "lastval()" : "LAST_INSERT_ID()"));

    assertThat(shop.production.column("SELECT DISTINCT balance FROM customers"))
        .isEqualTo(shop.production.column("SELECT id FROM invoices WHERE order_id = 2"));
    assertThat(shop.refusal("m")).isEmpty();
  }

  @OnServers
  void aLaterMessageThatIsNotYetListedIsUndoneToo(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("first", invoice(1, 1));
    shop.list("first:1");
    shop.live("unlisted", invoice(2, 1));

    assertThat(shop.seenAfterRewind("first", "SELECT id FROM invoices")).isEmpty();
  }

  @OnServers
  void aMessageThatWasRoutedLongBeforeAndRetriedAfterIsUndoneToo(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.list("retried:1");
    shop.list(IntStream.range(0, 100).mapToObj(n -> "between" + n + ":1").toArray(String[]::new));
    shop.list("m:1");
    shop.live("m", invoice(1, 1));
    shop.live("retried", invoice(2, 1));
    shop.list("last:2");

    assertThat(shop.seenAfterRewind("m", "SELECT id FROM invoices")).isEmpty();
  }

  @OnServers
  void everyKindOfValueComesBackExactly(Kind kind) throws SQLException {
    boolean maria = kind == Kind.MARIADB;
    CapturedShop shop =
        CapturedShop.on(
            kind,
            maria
                ? "CREATE TABLE `odd 'one'` (`key` VARCHAR(9) CHARACTER SET latin1, n BIGINT UNSIGNED, v_old TEXT COLLATE utf8mb4_unicode_ci, b VARBINARY(9), f FLOAT, d DECIMAL(30,10), j JSON, t TIMESTAMP(3) NULL, bits BIT(9), e ENUM('a','b'), p POINT, twice BIGINT AS (LENGTH(v_old)) STORED, PRIMARY KEY (`key`, n))"
                : "CREATE TABLE \"odd 'one'\" (key VARCHAR(9), n BIGINT GENERATED ALWAYS AS IDENTITY, v_old TEXT, b BYTEA, f REAL, d NUMERIC(30,10), j JSON, t TIMESTAMPTZ, bits INT[], e INTERVAL, p POINT, twice BIGINT GENERATED ALWAYS AS (length(v_old)) STORED, PRIMARY KEY (key, n))");
    String table = maria ? "`odd 'one'`" : "\"odd 'one'\"";
    shop.production.execute(
        maria
            ? "INSERT INTO "
                + table
                + " (`key`, n, v_old, b, f, d, j, t, bits, e, p) VALUES ('é', 18446744073709551615, 'null', 0x00FF10, 1.2345678, 12345678901234567890.0123456789, '{\"b\": 1,  \"a\": null}', '2024-03-31 01:30:00.123', b'100000001', 'b', POINT(1, 2)), ('x', 1, '🚚 \"\\\\', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"
            : "INSERT INTO "
                + table
                + " (key, v_old, b, f, d, j, t, bits, e, p) VALUES ('é', 'null', '\\x00ff10', 1.2345678, 12345678901234567890.0123456789, '{\"b\": 1,  \"a\": null}', '2024-03-31 01:30:00.123+02', '{1,NULL}', '1 mon 2 days', '(1,2)'), ('x', '🚚 \"\\', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
    String query =
        "SELECT t.*, "
            + (maria ? "HEX(b), f + 0e0, HEX(p)" : "1")
            + " FROM "
            + table
            + " t ORDER BY 2";
    List<List<String>> before = shop.production.query(query);
    String zone = maria ? "SET time_zone = '+05:00'" : "SET TIME ZONE 'Asia/Tokyo'";

    shop.live(
        "update",
        zone,
        "UPDATE "
            + table
            + " SET v_old = 'new', b = NULL, f = 0, d = 0, j = '[]', t = NULL, bits = NULL, e = NULL, p = NULL");
    assertThat(shop.seenAfterRewind("update", query)).isEqualTo(before);
    shop.live("delete", "DELETE FROM " + table);
    assertThat(shop.seenAfterRewind("update", query)).isEqualTo(before);
  }

  @Test
  void jsonNullIsNotSqlNull() throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            Kind.POSTGRESQL,
            "CREATE TABLE docs (n INT, \"a doc\" JSONB, raw JSON)",
            "INSERT INTO docs VALUES (1, 'null', NULL)");
    shop.live("m", "UPDATE docs SET n = 2, raw = 'null'");

    assertThat(
            shop.seenAfterRewind("m", "SELECT n, \"a doc\"::text = 'null', raw IS NULL FROM docs"))
        .hasToString("[[1, t, t]]");
    JsonNode changes = shop.shadow("m", "UPDATE docs SET n = 2");
    assertThat(changes.at("/live/changes/0/new/raw"))
        .isNotEqualTo(changes.at("/shadow/changes/0/new/raw"));
    assertThat(shop.production.column("SELECT raw::text FROM docs")).containsExactly("null");
  }

  @OnServers
  void onlyAColumnWhoseValueIsDrawnCountsAsGenerated(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE sessions (customer_id %s PRIMARY KEY, tenant CHAR(36) DEFAULT '00000000-0000-0000-0000-000000000000', pick VARCHAR(9) DEFAULT 'random', code CHAR(36) DEFAULT (%s), FOREIGN KEY (customer_id) REFERENCES customers (id))"
                .formatted(
                    kind == Kind.MARIADB ? "INT AUTO_INCREMENT" : "SERIAL",
                    kind == Kind.MARIADB ? "UUID()" : "gen_random_uuid()"));
    shop.live("m", "INSERT INTO sessions (customer_id) VALUES (1)");

    assertThat(shop.shadow("m").at("/live/changes/0/generated")).hasToString("[\"code\"]");
  }

  @Test
  void whatWaitsForTheCommitHappensInAShadowToo() throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            Kind.POSTGRESQL,
            "ALTER TABLE invoices ADD FOREIGN KEY (customer_id) REFERENCES customers DEFERRABLE INITIALLY DEFERRED",
            "CREATE TABLE notes (a INT CONSTRAINT fk REFERENCES customers DEFERRABLE INITIALLY DEFERRED)",
            "CREATE TABLE tags (a INT CONSTRAINT fk REFERENCES customers)",
            "CREATE FUNCTION total() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE customers SET balance = balance + COALESCE(NEW.order_id, -OLD.order_id) WHERE id = 1; RETURN NULL; END'",
            "CREATE CONSTRAINT TRIGGER total AFTER INSERT OR DELETE ON invoices DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION total()");
    shop.live("m", invoice(5, 1)[0]);

    JsonNode changes = shop.shadow("m", invoice(5, 1)[0]);
    assertThat(changes.at("/shadow/changes/1")).isEqualTo(changes.at("/live/changes/1"));
    assertThat(changes.at("/shadow/changes/1/new/balance").asInt()).isEqualTo(105);
    assertThat(
            shop.shadow(
                    "m",
                    invoice(5, 3)[0],
                    "INSERT INTO customers VALUES (3, 'Cy', 0)",
                    "SET CONSTRAINTS ALL IMMEDIATE")
                .at("/shadow/changes"))
        .hasSize(3);
    assertThatThrownBy(() -> shop.shadow("m", invoice(5, 3)[0]))
        .hasMessageContaining("foreign key");
    assertThatThrownBy(() -> shop.shadow("m", "SET CONSTRAINTS ALL IMMEDIATE", "COMMIT"))
        .hasMessageContaining("rolled back");
  }

  @Test
  void aTriggerThatCountsVersionsDoesNotCountTheUndo() throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            Kind.POSTGRESQL,
            "ALTER TABLE customers ADD version INT DEFAULT 0",
            "CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.version := OLD.version + 1; RETURN NEW; END'",
            "CREATE TRIGGER bump BEFORE UPDATE ON customers FOR EACH ROW EXECUTE FUNCTION bump()");
    shop.live("m", invoice(1, 1)[1]);

    JsonNode changes = shop.shadow("m", invoice(1, 1)[1]);
    assertThat(changes.at("/shadow/changes")).hasSize(1).isEqualTo(changes.at("/live/changes"));
  }

  @OnServers
  void aRowThatTwoCascadesLeadToComesBackOnce(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE posts (id INT PRIMARY KEY, author INT, FOREIGN KEY (author) REFERENCES customers (id) ON DELETE CASCADE)",
            "CREATE TABLE comments (id INT PRIMARY KEY, author INT, post INT, FOREIGN KEY (author) REFERENCES customers (id) ON DELETE CASCADE, FOREIGN KEY (post) REFERENCES posts (id) ON DELETE CASCADE)",
            "INSERT INTO posts VALUES (1, 1)",
            "INSERT INTO comments VALUES (1, 1, 1), (2, 2, 1)");
    shop.live("m", "DELETE FROM customers WHERE id = 1");

    assertThat(shop.seenAfterRewind("m", "SELECT id FROM comments ORDER BY id"))
        .hasToString("[[1], [2]]");
    assertThat(shop.shadow("m").at("/live/changes")).hasSize(4);
  }

  @OnServers
  void aTableWithoutAKeyIsRewoundRowByRow(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE tags (customer_id INT NOT NULL, tag VARCHAR(9))",
            "INSERT INTO tags VALUES (1, 'a'), (1, NULL), (2, 'b')");
    shop.live(
        "m",
        "INSERT INTO tags VALUES (1, 'a'), (1, NULL)",
        "UPDATE tags SET tag = 'c' WHERE customer_id = 2");

    assertThat(
            shop.seenAfterRewind("m", "SELECT CONCAT(customer_id, COALESCE(tag, '_')) FROM tags"))
        .flatMap(row -> row)
        .containsExactlyInAnyOrder("1a", "1_", "2b");
  }

  @OnServers
  void rowsThatACascadeTookComeBack(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE carts (id INT PRIMARY KEY, customer_id INT, FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE CASCADE)",
            "CREATE TABLE items (id INT PRIMARY KEY, cart_id INT, FOREIGN KEY (cart_id) REFERENCES carts (id) ON DELETE CASCADE)",
            "CREATE TABLE notes (id INT PRIMARY KEY, cart_id INT, FOREIGN KEY (cart_id) REFERENCES carts (id) ON DELETE SET NULL)",
            "INSERT INTO carts VALUES (1, 1), (2, 2)",
            "INSERT INTO items VALUES (1, 1), (2, 1), (3, 2)",
            "INSERT INTO notes VALUES (9, 1)");
    shop.live("m", "DELETE FROM customers WHERE id = 1");

    assertThat(
            shop.seenAfterRewind(
                "m",
                "SELECT id FROM items UNION SELECT id FROM notes WHERE cart_id = 1 ORDER BY 1"))
        .hasToString("[[1], [2], [3], [9]]");
    JsonNode changes = shop.shadow("m", "DELETE FROM customers WHERE id = 1");
    assertThat(changes.at("/shadow/changes"))
        .hasSize(5)
        .containsExactlyInAnyOrderElementsOf(changes.at("/live/changes"));
  }

  @OnServers
  void theApplicationsOwnTriggersDoNotSpoilTheRewind(Kind kind) throws SQLException {
    String count = "UPDATE customers SET balance = balance %s WHERE id = %s.customer_id";
    CapturedShop shop =
        kind == Kind.MARIADB
            ? CapturedShop.on(
                kind,
                "CREATE TRIGGER up AFTER INSERT ON invoices FOR EACH ROW "
                    + count.formatted("+ 1", "NEW"),
                "CREATE TRIGGER down AFTER DELETE ON invoices FOR EACH ROW "
                    + count.formatted("- 1", "OLD"))
            : CapturedShop.on(
                kind,
                "CREATE FUNCTION count_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s; %s; RETURN NULL; END $$"
                    .formatted(count.formatted("+ 1", "NEW"), count.formatted("- 1", "OLD")),
                "CREATE TRIGGER up AFTER INSERT OR DELETE ON invoices FOR EACH ROW EXECUTE FUNCTION count_up()");
    shop.live("m", invoice(5, 1));

    assertThat(shop.seenAfterRewind("m", "SELECT balance FROM customers WHERE id = 1"))
        .hasToString("[[100]]");
  }

  @OnServers
  void whatCannotBeRewoundGivesItsReason(Kind kind) throws SQLException {
    CapturedShop shop =
        CapturedShop.on(
            kind,
            "CREATE TABLE payments (invoice_id BIGINT PRIMARY KEY, FOREIGN KEY (invoice_id) REFERENCES invoices (id))");
    shop.live("paid", invoice(1, 1));
    shop.production.execute("INSERT INTO payments SELECT id FROM invoices");
    assertThat(shop.refusal("paid")).isEqualTo("referenced");
    assertThat(
            shop.<Long>rewound(
                "paid", sql -> sql.number("SELECT balance FROM customers WHERE id = 1")))
        .isEqualTo(101);

    shop.live("huge", insertPastTheLimit());
    shop.live("moved", "DELETE FROM invoices WHERE order_id = 10");
    shop.production.execute(invoice(10, 1)[0]);
    try (Connection dying = shop.production.connect()) {
      new Sql(dying).update("CALL turnout_attempt('orders', 'died')");
      new Sql(dying).execute(invoice(2, 1)[1]);
    }
    shop.live("died");

    assertThat(shop.refusal("never routed")).isEqualTo("not_recorded");
    assertThat(shop.refusal("huge")).isEqualTo("too_large");
    assertThat(shop.refusal("moved")).isEqualTo("undo_failed");
    assertThat(shop.refusal("died")).isEqualTo("interrupted");
    assertThat(shop.entries()).isLessThan(CaptureLimits.MOST_ROWS + 10);
  }

  @OnServers
  void aShadowThatWritesPastTheLimitIsCutAndStaysComparable(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));

    JsonNode changes = shop.shadow("m", insertPastTheLimit());

    assertThat(changes.at("/shadow/cut").asBoolean()).isTrue();
    assertThat(changes.at("/live/changes")).hasSize(2);
    assertThat(shop.shadow("m", invoice(1, 1)).at("/shadow/cut").asBoolean(true)).isFalse();
  }

  private static String insertPastTheLimit() {
    return IntStream.rangeClosed(0, CaptureLimits.MOST_ROWS + 5)
        .mapToObj(n -> "(" + (n + 10) + ", 2)")
        .collect(
            Collectors.joining(", ", "INSERT INTO invoices (order_id, customer_id) VALUES ", ""));
  }

  @OnServers
  void aRewindIsRefusedWhereItCouldBeCommitted(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));

    assertThatThrownBy(() -> shop.production.execute("CALL turnout_rewind('orders', 'm')"))
        .hasStackTraceContaining("needs a transaction that is rolled back");
    if (kind == Kind.POSTGRESQL) {
      assertThatThrownBy(() -> shop.rewound("m", sql -> sql.update("COMMIT")))
          .hasMessageContaining("rolled back");
    }
    assertThat(shop.production.column("SELECT id FROM invoices")).hasSize(1);
  }

  @OnServers
  void inAReadOnlySessionAJobsOwnRollbackMakesNothingReal(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));
    try (Connection connection = shop.production.connect()) {
      Sql sql = new Sql(connection);
      sql.execute(
          kind == Kind.MARIADB
              ? "SET SESSION TRANSACTION READ ONLY"
              : "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY");
      sql.execute("START TRANSACTION READ WRITE");
      sql.execute("CALL turnout_rewind('orders', 'm')");
      sql.execute(invoice(1, 1)[0]);
      assertThat(sql.text("SELECT turnout_changes()")).doesNotContain("not_comparable");
      sql.execute("ROLLBACK");

      assertThatThrownBy(() -> sql.execute(invoice(2, 1)[0]))
          .hasMessageMatching("(?is).*read.only.*");
    }
  }

  @OnServers
  void aShadowGivesWayToLocksAndAnIdleOneLosesItsOwn(Kind kind) throws SQLException {
    CapturedShop shop = CapturedShop.on(kind);
    shop.live("m", invoice(1, 1));
    try (Connection other = shop.production.connect()) {
      other.setAutoCommit(false);
      new Sql(other).execute("UPDATE customers SET name = 'Anna' WHERE id = 1");
      assertThatThrownBy(() -> shop.shadow("m")).matches(LockConflicts::isConflict);
      other.rollback();
      if (kind == Kind.MARIADB && MariaDbServer.IS_MYSQL) {
        return; // it has no timeout for an idle transaction
      }

      new Sql(other).execute("CALL turnout_rewind('orders', 'm')");
      shop.live("next", invoice(2, 1));
      assertThatThrownBy(() -> new Sql(other).execute("SELECT 1")).isInstanceOf(SQLException.class);
    }
  }

  @OnServers
  void aReplicaGetsTheRecordingsAndProductionRefusesTheShadow(Kind kind) throws SQLException {
    try (ReplicatedDatabase both = ReplicatedDatabase.create(kind, CapturedShop.schema(kind))) {
      CapturedShop shop = new CapturedShop(both.production(), both.replica()).install();
      shop.live("first", invoice(1, 1));
      shop.live("second", invoice(2, 2));
      shop.list("first:1", "second:2");
      both.caughtUp();

      assertThat(shop.problem()).isEmpty();
      for (int run = 0; run < 2; run++) {
        assertThat(shop.shadow("first", invoice(1, 1)).at("/shadow/changes")).hasSize(2);
      }
      assertThatThrownBy(
              () -> new CapturedShop(both.production(), both.production()).shadow("first"))
          .hasMessageContaining("This is production");

      shop.live("last", invoice(3, 1));
      shop.remove();
      both.production().execute(invoice(4, 1)[0]);
      both.caughtUp();
      assertThat(both.replica().column("SELECT id FROM invoices")).hasSize(4);
      assertThat(InstallTest.leftOver(both.replica())).isEmpty();
    }
  }

  @Test
  void behindPgBouncerAMarkStaysWithItsClient() throws SQLException {
    CapturedShop shop = CapturedShop.on(Kind.POSTGRESQL);
    try (PgBouncer pooler =
            new PgBouncer(PostgresServer.shared(), "application_name_add_host = 1");
        Connection marked = pooled(pooler, shop);
        Connection other = pooled(pooler, shop)) {
      String name = new Sql(marked).text("SHOW application_name");
      new Sql(marked).execute("CALL turnout_attempt('orders', 'm')");
      new Sql(other).execute(invoice(1, 2)[0]);
      new Sql(marked).execute(invoice(2, 1)[0]);
      new Sql(other).execute(invoice(3, 2)[0]);
      new Sql(marked).execute("CALL turnout_attempt('orders', NULL)");

      assertThat(new Sql(marked).number("SELECT pg_backend_pid()"))
          .isEqualTo(new Sql(other).number("SELECT pg_backend_pid()"));
      assertThat(new Sql(marked).text("SHOW application_name")).isEqualTo(name);
    }
    assertThat(shop.shadow("m").at("/live/changes").findValuesAsText("order_id"))
        .containsExactly("2");
  }

  @Test
  void behindPgBouncerAnIdMayBeDrawnInAnotherSession() throws SQLException {
    CapturedShop shop = CapturedShop.on(Kind.POSTGRESQL);
    try (PgBouncer pooler =
            new PgBouncer(PostgresServer.shared(), "application_name_add_host = 1");
        Connection marked = pooled(pooler, shop)) {
      new Sql(marked).execute("CALL turnout_attempt('orders', 'm')");
      String id = shop.production.column("SELECT nextval('invoices_id_seq')").get(0);
      new Sql(marked).execute("INSERT INTO invoices VALUES (" + id + ", 1, 1), (500, 2, 1)");
      new Sql(marked).execute("CALL turnout_attempt('orders', NULL)");
    }
    assertThat(shop.shadow("m").at("/live/changes").valueStream().map(row -> row.has("given")))
        .containsExactly(false, true);
  }

  @Test
  void aPoolerThatWouldShareAMarkGetsNone() throws SQLException {
    CapturedShop shop = CapturedShop.on(Kind.POSTGRESQL);
    for (int addsHost = 0; addsHost <= 1; addsHost++) {
      try (PgBouncer pooler =
              new PgBouncer(PostgresServer.shared(), "application_name_add_host = " + addsHost);
          Connection connection = pooled(pooler, shop)) {
        connection.setAutoCommit(false);
        CaptureSession session =
            CaptureSession.of(connection, shop.config.database(), "orders", "m" + addsHost);
        session.mark();
        new Sql(connection).execute(invoice(addsHost, 1)[0]);
        connection.commit();
        session.finish("success", null, null);
      }
    }

    assertThat(shop.refusal("m0")).isEqualTo("pooled");
    assertThat(shop.shadow("m1").at("/live/changes")).hasSize(1);
  }

  /** With no name of its own, as PDO connects. */
  private static Connection pooled(PgBouncer pooler, CapturedShop shop) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%s/%s?assumeMinServerVersion=10&ApplicationName=&prepareThreshold=0"
            .formatted(pooler.port(), shop.production.name()),
        DatabaseServer.USER,
        DatabaseServer.PASSWORD);
  }
}
