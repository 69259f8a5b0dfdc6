package dev.turnout.connections;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A SQL database that the configuration names. Its text form never shows a secret.
 *
 * @param keys encrypt the messages and recordings that Turnout keeps there; null for none
 */
public record Database(Dialect dialect, Url url, @Nullable Keyring keys) {
  /** {@code MYSQL} covers MariaDB. */
  public enum Dialect {
    SQLITE,
    POSTGRESQL,
    MYSQL
  }

  /** Throws {@link IllegalArgumentException} with a message that is safe to show. */
  public static Database of(Url url, Path folder) {
    return switch (url.scheme()) {
      case "sqlite" -> {
        if (url.path().isBlank()) {
          throw new IllegalArgumentException("names no file; write sqlite:FILE");
        }
        Path file = folder.resolve(url.path()).toAbsolutePath().normalize();
        yield new Database(Dialect.SQLITE, Url.parse("sqlite:" + file), null);
      }
      case "postgresql", "postgres" -> new Database(Dialect.POSTGRESQL, url, null);
      case "mysql", "mariadb" -> new Database(Dialect.MYSQL, url, null);
      default ->
          throw new IllegalArgumentException(
              "is not a database; start it with postgresql://, mysql:// or sqlite:");
    };
  }

  public Database withKeys(@Nullable Keyring others) {
    return new Database(dialect, url, others);
  }

  /**
   * Opens a connection on which no wait for the network or a SQLite lock exceeds the timeout. On
   * PostgreSQL it uses a standby only if no primary in the URL answers. The connection may go
   * through a pooler, so the caller must keep no session state between transactions.
   */
  public Connection connect(Duration timeout) throws SQLException {
    return connect(timeout, Map.of());
  }

  /** Connects with extra driver properties. Options in the user's URL override them. */
  public Connection connect(Duration timeout, Map<String, String> driverProperties)
      throws SQLException {
    Properties properties = new Properties();
    String jdbc =
        switch (dialect) {
          case SQLITE -> {
            properties.setProperty("busy_timeout", Long.toString(timeout.toMillis()));
            yield "jdbc:sqlite:" + Path.of(url.path()).toUri();
          }
          case POSTGRESQL -> {
            // With several hosts, give up early on one that is down, so that the next is tried.
            properties.setProperty("connectTimeout", url.hosts().contains(",") ? "3" : "10");
            properties.setProperty("targetServerType", "preferPrimary");
            // No server-side prepared statements: a pooler would lose them, and on a jobs table
            // their plan would outlive the backlog that it was made for.
            properties.setProperty("prepareThreshold", "0");
            properties.setProperty(
                "socketTimeout", Long.toString(Math.max(1, timeout.toSeconds())));
            properties.setProperty("ApplicationName", "turnout");
            yield "jdbc:postgresql://" + url.hosts() + "/" + url.path();
          }
          case MYSQL -> {
            properties.setProperty("connectTimeout", "10000");
            properties.setProperty("socketTimeout", Long.toString(timeout.toMillis()));
            properties.setProperty("allowLocalInfile", "false");
            // A MySQL server that has not cached the login wants the password under its RSA key.
            // The driver asks for that key only without TLS, and unless the URL names a key file.
            properties.setProperty("allowPublicKeyRetrieval", "true");
            yield "jdbc:mariadb://" + url.hosts() + "/" + url.path();
          }
        };
    if (url.user() != null) {
      properties.setProperty("user", url.user());
    }
    if (url.password() != null) {
      properties.setProperty("password", url.password());
    }
    properties.putAll(driverProperties);
    properties.putAll(url.query());
    return DriverManager.getConnection(jdbc, properties);
  }

  /** Like {@link #connect}, but it fails where only a standby answers. */
  public Connection connectToPrimary(Duration timeout, Map<String, String> driverProperties)
      throws SQLException {
    Map<String, String> properties = new HashMap<>(driverProperties);
    if (dialect == Dialect.POSTGRESQL) {
      properties.put("targetServerType", "primary");
    }
    return connect(timeout, properties);
  }

  /** A column's name as an SQL identifier, whatever characters it holds. */
  public String quote(String name) {
    // SQLite reads a double-quoted name that matches no column as a string, so it gets backticks.
    String mark = dialect == Dialect.POSTGRESQL ? "\"" : "`";
    return mark + name.replace(mark, mark + mark) + mark;
  }

  /** A table's name, which may be {@code schema.table}, as an SQL identifier. */
  public String quoteTable(String name) {
    return Stream.of(name.split("\\.", 2)).map(this::quote).collect(Collectors.joining("."));
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
