package dev.turnout.capture;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.install.CaptureInstaller;
import dev.turnout.capture.install.CaptureStatus;
import dev.turnout.capture.journal.Journal;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A small shop with capture installed, used through the routines as a consumer in any language
 * would.
 */
final class CapturedShop {
  static final String ROUTE = "orders";

  final TestDatabase production;
  final TestDatabase sandbox;
  final CaptureConfig config;

  CapturedShop(TestDatabase production, TestDatabase sandbox) {
    this.production = production;
    this.sandbox = sandbox;
    config = new CaptureConfig(database(production), database(sandbox), null, Set.of());
  }

  static CapturedShop on(TestDatabase.Kind kind, String... more) {
    TestDatabase database = kind.create();
    schema(kind).forEach(database::execute);
    Stream.of(more).forEach(database::execute);
    return new CapturedShop(database, database).install();
  }

  static List<String> schema(TestDatabase.Kind kind) {
    String key =
        kind == TestDatabase.Kind.MARIADB
            ? "BIGINT AUTO_INCREMENT PRIMARY KEY"
            : new TestDatabase(kind, "", null).serialKey();
    return List.of(
        "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(40), balance INT NOT NULL)",
        "CREATE TABLE invoices (id "
            + key
            + ", order_id INT NOT NULL UNIQUE, customer_id INT NOT NULL)",
        "CREATE TABLE jobs (id INT PRIMARY KEY, payload TEXT)",
        "INSERT INTO customers VALUES (1, 'Ann', 100), (2, 'Bo', 200)");
  }

  static Database database(TestDatabase database) {
    return Database.of(Url.parse(database.url()), Path.of(""));
  }

  CapturedShop install() {
    try (CaptureInstaller installer = CaptureInstaller.applying(ROUTE, config)) {
      installer.withInsertIdsChecked().install();
    }
    return this;
  }

  void remove() {
    try (CaptureInstaller installer = CaptureInstaller.applying(ROUTE, config)) {
      installer.remove();
    }
  }

  String problem() {
    return CaptureStatus.problem(ROUTE, config, true).orElse("");
  }

  static String[] invoice(int order, int customer) {
    return new String[] {
      "INSERT INTO invoices (order_id, customer_id) VALUES (%s, %s)".formatted(order, customer),
      "UPDATE customers SET balance = balance + %s WHERE id = %s".formatted(order, customer)
    };
  }

  void live(String id, String... statements) throws SQLException {
    try (Connection connection = production.connect()) {
      Sql sql = new Sql(connection);
      sql.update("CALL turnout_attempt(?, ?)", ROUTE, id);
      connection.setAutoCommit(false);
      for (String statement : statements) {
        sql.execute(statement);
      }
      connection.setAutoCommit(true);
      sql.update("CALL turnout_attempt(?, NULL)", ROUTE);
    }
  }

  <T> T rewound(String id, JournalDatabase.Work<T> work) throws SQLException {
    try (Connection connection = sandbox.connect()) {
      Sql sql = new Sql(connection);
      // A test's pauses are longer than a shadow's may be.
      sql.execute(
          sandbox.kind() == TestDatabase.Kind.MARIADB
              ? "SET @turnout_lock_ms = 60000"
              : "SET turnout.lock_ms = 60000");
      connection.setAutoCommit(false);
      try {
        sql.update("CALL turnout_rewind(?, ?)", ROUTE, id);
        return work.run(sql);
      } finally {
        connection.rollback();
      }
    }
  }

  JsonNode shadow(String id, String... statements) throws SQLException {
    return rewound(
        id,
        sql -> {
          for (String statement : statements) {
            sql.execute(statement);
          }
          return TestJson.parse(sql.text("SELECT turnout_changes()"));
        });
  }

  String refusal(String id) throws SQLException {
    return shadow(id).path("not_comparable").asText();
  }

  /** The rows that the query gives after a rewind, which must have worked. */
  List<List<String>> seenAfterRewind(String id, String query) throws SQLException {
    return rewound(
        id,
        sql -> {
          assertThat(sql.text("SELECT turnout_changes()")).doesNotContain("not_comparable");
          return TestDatabase.query(sql.connection(), query);
        });
  }

  /**
   * As the router does, for messages given as ID:KEY. A key of "-" stands for one that it does not
   * want.
   */
  void list(String... messages) {
    try (JournalDatabase database = new JournalDatabase(config.database())) {
      Journal journal = new Journal(database, ROUTE);
      journal.list(
          Stream.of(messages)
              .map(message -> message.split(":"))
              .map(
                  parts ->
                      new Journal.Listed(
                          parts[0], parts[1], "paid", "legacy", !parts[1].equals("-"), false))
              .toList());
      journal.renew(journal.position(), journal.position(), true, config.ignoreAsJson());
    }
  }

  int entries() {
    return production.column("SELECT id FROM turnout_journal").size();
  }
}
