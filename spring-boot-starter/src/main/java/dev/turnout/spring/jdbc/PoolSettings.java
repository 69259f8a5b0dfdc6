package dev.turnout.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Url;
import dev.turnout.spring.support.Classes;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Reads the application's pool, so that the worker's own connections reach the same tables. */
final class PoolSettings {
  private static final Pattern SERVER =
      Pattern.compile("jdbc:(postgresql|mariadb)://([^?]*)\\??(.*)");

  private final @Nullable HikariDataSource pool;

  PoolSettings(DataSource source) {
    try {
      Class<?> routing =
          Classes.find("org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource")
              .orElse(null);
      if (routing != null && source.isWrapperFor(routing)) {
        throw new ConfigException(
            "The primary DataSource routes between databases, and a job's transaction has only one. Mark that one as @Primary, or set turnout.database to none.");
      }
      pool =
          source.isWrapperFor(HikariDataSource.class)
              ? source.unwrap(HikariDataSource.class)
              : null;
    } catch (SQLException e) {
      throw new ConfigException("The primary DataSource cannot be inspected.", e);
    }
  }

  boolean autoCommit() {
    return pool == null || pool.isAutoCommit();
  }

  /** The pool's database, as a worker's {@code database} setting. */
  String url() {
    if (pool == null || pool.getJdbcUrl() == null) {
      throw unknown("is not a Hikari pool with a URL");
    }
    if (pool.getConnectionInitSql() != null
        || pool.getTransactionIsolation() != null
        || pool.getCatalog() != null) {
      throw unknown(
          "has connection-init-sql, transaction-isolation or catalog, which a job's connection would lack");
    }
    if (pool.getJdbcUrl().startsWith("jdbc:sqlite:")) {
      return pool.getJdbcUrl().substring("jdbc:".length());
    }
    Matcher parts = SERVER.matcher(pool.getJdbcUrl());
    if (!parts.matches()) {
      throw unknown("does not use the driver of PostgreSQL, MariaDB or SQLite");
    }
    StringJoiner options = new StringJoiner("&");
    pool.getDataSourceProperties()
        .forEach((name, value) -> options.add(name + "=" + encode(value.toString())));
    if (pool.getSchema() != null) {
      options.add("currentSchema=" + encode(pool.getSchema()));
    }
    if (!parts.group(3).isEmpty()) {
      options.add(parts.group(3).replace("+", "%20").replace("@", "%40"));
    }
    String login =
        pool.getUsername() == null
            ? ""
            : encode(pool.getUsername())
                + (pool.getPassword() == null ? "" : ":" + encode(pool.getPassword()))
                + "@";
    return parts.group(1)
        + "://"
        + login
        + parts.group(2)
        + (options.length() == 0 ? "" : "?" + options);
  }

  /**
   * A worker sends PostgreSQL untyped strings, with which a query such as {@code ? IS NULL} fails.
   */
  static String withUsualStringType(String url) {
    return url.startsWith("postgres") && !Url.parse(url).query().containsKey("stringtype")
        ? url + (Url.parse(url).query().isEmpty() ? "?" : "&") + "stringtype=varchar"
        : url;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static ConfigException unknown(String why) {
    return new ConfigException(
        "The primary DataSource "
            + why
            + ". Set turnout.database to its URL, as in postgresql://app:secret@db/shop, or to none if jobs need no transaction.");
  }
}
