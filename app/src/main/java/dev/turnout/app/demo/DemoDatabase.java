package dev.turnout.app.demo;

import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The demo shop's own database. */
final class DemoDatabase implements AutoCloseable {
  private final Connection connection;

  DemoDatabase(Path folder) throws SQLException {
    connection = database(folder).connect(Duration.ofSeconds(30), Map.of("journal_mode", "WAL"));
    try (Statement create = connection.createStatement()) {
      create.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, balance DECIMAL(10,2))");
      create.execute("CREATE TABLE stock (id INTEGER PRIMARY KEY, qty INTEGER)");
      create.execute(
          "CREATE TABLE invoices (id INTEGER PRIMARY KEY, order_id INTEGER UNIQUE,"
              + " customer_id INTEGER, net DECIMAL(10,2), tax DECIMAL(10,2), status TEXT)");
      for (int i = 0; i < DemoOrder.CUSTOMERS; i++) {
        create.execute("INSERT INTO customers (balance) VALUES (0)");
      }
      for (int i = 0; i < DemoOrder.PRODUCTS; i++) {
        create.execute("INSERT INTO stock (qty) VALUES (1000)");
      }
    }
  }

  static Database database(Path folder) {
    return Database.of(Url.parse("sqlite:shop.db"), folder);
  }

  /** The orders that have an invoice. */
  Set<Long> invoiced() throws SQLException {
    Set<Long> orders = new HashSet<>();
    try (PreparedStatement select = connection.prepareStatement("SELECT order_id FROM invoices");
        ResultSet rows = select.executeQuery()) {
      while (rows.next()) {
        orders.add(rows.getLong(1));
      }
    }
    return orders;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
