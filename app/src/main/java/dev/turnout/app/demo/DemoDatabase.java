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
      create.execute(
          "CREATE TABLE invoices"
              + " (id INTEGER PRIMARY KEY, order_id INTEGER UNIQUE, net DECIMAL(10,2), tax DECIMAL(10,2))");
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
