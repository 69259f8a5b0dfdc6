package dev.turnout.brokers.sql.inspection;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.Finding.Kind;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.brokers.sql.client.JobsColumn;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableCatalog;
import dev.turnout.brokers.sql.client.TableCatalog.IndexColumn;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.client.TableErrors;
import dev.turnout.connections.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds what would stop a route from using its table. It changes no row. */
public final class TableRouteCheck {
  private static final Logger LOG = LoggerFactory.getLogger(TableRouteCheck.class);

  private final TableSettings settings;
  private final Topology topology;
  private final List<Finding> findings = new ArrayList<>();

  private TableRouteCheck(TableSettings settings) {
    this.settings = settings;
    topology = settings.topology();
  }

  public static List<Finding> of(TableSettings settings, TableConnection connection) {
    TableRouteCheck check = new TableRouteCheck(settings);
    String name = settings.mapping().table();
    List<JobsColumn> columns =
        connection.fileIsMissing()
            ? List.of()
            : connection.call(session -> TableCatalog.columns(session, name));
    if (columns.isEmpty()) {
      return List.of(check.missing(connection.missing()));
    }
    JobsTable table;
    try {
      table = new JobsTable(settings.database(), settings.mapping(), columns);
    } catch (BrokerException e) {
      return List.of(
          new Finding(Kind.UNUSABLE, check.topology.source(), String.valueOf(e.getMessage())));
    }
    return connection.call(session -> check.inspect(session, table));
  }

  /** Fails with the first thing that would stop a worker, and logs the warnings. */
  public static void forWorker(
      TableSettings settings, TableConnection connection, Set<String> finished) {
    connection.onTable(
        (session, table) -> {
          TableRouteCheck check = new TableRouteCheck(settings);
          check.inspectForWorker(session, table, finished);
          for (Finding finding : check.findings) {
            if (finding.isError()) {
              throw BrokerException.needsOperator(finding.text(), null);
            }
          }
          check.findings.forEach(warning -> LOG.warn("{}", warning.text()));
          return table;
        });
  }

  private void inspectForWorker(SqlSession session, JobsTable table, Set<String> finished)
      throws SQLException {
    finished.forEach(column -> table.require(column, "finished"));
    for (ColumnRole role : List.of(ColumnRole.DUE, ColumnRole.RESERVED)) {
      if (!table.has(role)) {
        unusable(
            "A worker keeps its lease in the table; add a nullable time column %s to %s, or name one in `table.%s`."
                .formatted(role.laravel, table.name(), role.key()));
      }
    }
    findings.addAll(new ZoneCheck(session, table, topology).forWorker());
    inspect(session, table);
    if (finished.isEmpty() && !isAllowed(session, "DELETE FROM " + table.sql())) {
      unusable("This user cannot delete finished jobs from " + table.name() + "; grant DELETE.");
    }
  }

  /** Whether Turnout can create the table. It knows only Laravel's columns, with no headers. */
  public static boolean canCreate(TableSettings settings) {
    return !settings.topology().format().needsHeaders()
        && settings.mapping().columns().isEmpty()
        && settings.mapping().waiting().isEmpty();
  }

  private Finding missing(String sentence) {
    return canCreate(settings)
        ? new Finding(Kind.MISSING, topology.source(), sentence)
        : new Finding(
            Kind.UNUSABLE,
            topology.source(),
            sentence + " Correct `table`, or let the application create it.");
  }

  private List<Finding> inspect(SqlSession session, JobsTable table) throws SQLException {
    TableCatalog.engineWithoutTransactions(session, table.name())
        .ifPresent(
            engine ->
                unusable(
                    "The table %s uses %s, which cannot lock a row; convert it to InnoDB."
                        .formatted(table.name(), engine)));
    tryStatements(session, table);
    int width = table.column(ColumnRole.QUEUE).width();
    for (QueueRef queue : topology.all()) {
      if (queue.name().codePoints().count() > width) {
        unusable(
            queue,
            "The queue column of %s holds %s characters; give %s a shorter name."
                .formatted(table.name(), width, queue.name()));
      }
    }
    JobsColumn id = table.column(ColumnRole.ID);
    if (topology.shadow() != null && id.isNumber() && !id.hasDefault()) {
      unusable(
          topology.shadow(),
          "The table %s does not number its own rows, so copies cannot be inserted;"
                  .formatted(table.name())
              + " give the shadow no queue, and they go to the store.");
    }
    checkIndexes(session, table);
    if (TableCatalog.isUnlogged(session, table.name())) {
      warn(
          "The table %s is UNLOGGED, so a crash of the server empties it; set it to LOGGED."
              .formatted(table.name()));
    }
    if (findings.stream().noneMatch(Finding::isError)) {
      findings.addAll(new ZoneCheck(session, table, topology).forRouter());
    }
    return findings;
  }

  /** Tries the router's statements, so a missing grant or old server cannot pass for no jobs. */
  private void tryStatements(SqlSession session, JobsTable table) throws SQLException {
    if (session.dialect() == Database.Dialect.SQLITE) {
      Path file = Path.of(settings.database().url().path());
      if (!Files.isWritable(file) || !Files.isWritable(file.resolveSibling("."))) {
        unusable(
            settings.database()
                + " is read-only for this user; allow writing to it and its folder.");
      }
      return;
    }
    String queue = table.sql(ColumnRole.QUEUE);
    try {
      String movable = new RowSchedule(table, Instant.now()).movable();
      session.execute(
          "SELECT * FROM %s WHERE 1 = 0 AND %s%s"
              .formatted(table.sql(), movable, LockedRows.skipLocked(session)));
      session.execute(
          "EXPLAIN UPDATE %s SET %s = %s WHERE 1 = 0".formatted(table.sql(), queue, queue));
    } catch (SQLException e) {
      if (TableErrors.isConnection(e)) {
        throw e;
      }
      unusable(
          "Rows of %s cannot be moved: %s. It takes the rights to SELECT and UPDATE,"
                  .formatted(table.name(), TableErrors.reason(e))
              + " on PostgreSQL 12, MySQL 8.0.1, MariaDB 10.6 or later.");
      return;
    }
    String insert = "INSERT INTO %s (%s) SELECT %2$s FROM %1$s".formatted(table.sql(), queue);
    if (topology.shadow() != null && !isAllowed(session, insert)) {
      unusable(
          topology.shadow(),
          "This user cannot add copies to %s; grant INSERT, or give the shadow no queue."
              .formatted(table.name()));
    }
    if (!isAllowed(session, "DELETE FROM " + table.sql())) {
      warn(
          "This user cannot delete from %s, so a row that no side takes cannot be parked;"
                  .formatted(table.name())
              + " grant DELETE.");
    }
    if (session.dialect() == Database.Dialect.MYSQL
        && session.number("SELECT @@log_bin AND @@binlog_format = 'STATEMENT'") == 1) {
      unusable(
          "The server logs statements, which forbids updates in READ COMMITTED;"
              + " set binlog_format to ROW or MIXED.");
    }
  }

  private static boolean isAllowed(SqlSession session, String statement) throws SQLException {
    try {
      session.execute("EXPLAIN " + statement + " WHERE 1 = 0");
      return true;
    } catch (SQLException e) {
      if (TableErrors.isConnection(e)) {
        throw e;
      }
      return !TableErrors.isDenied(e);
    }
  }

  private void checkIndexes(SqlSession session, JobsTable table) throws SQLException {
    List<IndexColumn> indexed = TableCatalog.indexes(session, table.name());
    String queue = table.column(ColumnRole.QUEUE).name();
    if (indexed.stream().noneMatch(part -> part.column().equals(queue))) {
      warn(
          "No index covers %s.%s, so every poll reads the whole table; create one."
              .formatted(table.name(), queue));
    }
    // A copy differs from its original only in these columns.
    Set<String> differing = Set.of(queue, table.column(ColumnRole.ID).name());
    Map<String, List<String>> unique =
        indexed.stream()
            .filter(IndexColumn::unique)
            .collect(
                groupingBy(
                    IndexColumn::index, TreeMap::new, mapping(IndexColumn::column, toList())));
    for (List<String> columns : unique.values()) {
      if (topology.shadow() != null && Collections.disjoint(columns, differing)) {
        warn(
            topology.shadow(),
            "The table %s is unique on %s, so it rejects copies;"
                    .formatted(table.name(), String.join(", ", columns))
                + " give the shadow no queue, and they go to the store.");
      }
    }
  }

  /** A problem of the whole table is reported for the source. */
  private void warn(String text) {
    warn(topology.source(), text);
  }

  private void warn(QueueRef queue, String text) {
    findings.add(new Finding(Kind.WARNING, queue, text));
  }

  private void unusable(String text) {
    unusable(topology.source(), text);
  }

  private void unusable(QueueRef queue, String text) {
    findings.add(new Finding(Kind.UNUSABLE, queue, text));
  }
}
