package dev.turnout.capture.install;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.CaptureException;
import dev.turnout.capture.LockConflicts;
import dev.turnout.capture.Sql;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.Database;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Installs or removes one route's capture, in production and in the sandbox. Used once. */
public final class CaptureInstaller implements AutoCloseable {
  private static final Duration REPLICATES_WITHIN = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int TRIES_FOR_A_LOCK = 10;
  private static final String BY_HAND = " If it is safe, run the SQL from --print yourself.";

  /** What is done with the statements. */
  private interface Executor {
    void run(InspectedDatabase target, List<String> statements);

    void awaitSandbox(boolean toHaveRoute);

    /** A risk that stops the install, and that printed SQL only names. */
    void object(String risk, String remedy);
  }

  private final String route;
  private final CaptureConfig config;
  private final InspectedDatabase production;
  private final InspectedDatabase sandbox;
  private final Executor executor;
  private boolean insertIdsChecked;

  private CaptureInstaller(String route, CaptureConfig config, @Nullable PrintWriter printTo) {
    this.route = route;
    this.config = config;
    production = InspectedDatabase.open(config.database());
    try {
      sandbox = InspectedDatabase.open(config.sandbox());
    } catch (CaptureException e) {
      production.close();
      throw e;
    }
    executor = printTo == null ? new Applying() : new Printing(printTo);
  }

  /** Changes the databases. Every step can be repeated, so a failed run is mended by another. */
  public static CaptureInstaller applying(String route, CaptureConfig config) {
    return new CaptureInstaller(route, config, null);
  }

  /** Only reads the databases, and prints the SQL. */
  public static CaptureInstaller printing(String route, CaptureConfig config, PrintWriter out) {
    return new CaptureInstaller(route, config, out);
  }

  /** Says that no code reads from its driver an id that it has passed to LAST_INSERT_ID. */
  public CaptureInstaller withInsertIdsChecked() {
    insertIdsChecked = true;
    return this;
  }

  /** Returns the names of the route's tables. */
  public List<String> install() {
    DatabaseState.InstalledRoute wanted =
        new DatabaseState.InstalledRoute(config.tables(), production.isSameAs(sandbox));
    List<Table> own = production.state().captured(Map.of(route, wanted), route);
    refuseUnfit(own);
    protectOtherSubscribers();
    protectInsertIds(own);
    requireSequenceRights();
    Map<String, DatabaseState.InstalledRoute> routes = new TreeMap<>(production.state().routes());
    routes.put(route, wanted);
    converge(routes);
    String ignored = config.ignoreAsJson();
    executor.run(
        production,
        List.of(
            "UPDATE turnout_routes SET ignored = %s WHERE route = %s"
                .formatted(
                    ignored == null ? "NULL" : production.script().literal(ignored),
                    production.script().literal(route))));
    executor.awaitSandbox(true);
    return own.stream().map(Table::name).toList();
  }

  /** The trigger calls lastval() as this user, on whichever sequence the job used last. */
  private void requireSequenceRights() {
    List<String> sequences =
        config.database().dialect() == Database.Dialect.POSTGRESQL
            ? production.list(
                production.catalog().get("unreadableSequences"), row -> row.getString(1))
            : List.of();
    if (!sequences.isEmpty()) {
      executor.object(
          "A job that uses one of the sequences %s could not be recorded."
              .formatted(String.join(", ", sequences)),
          "Grant this user SELECT on them." + BY_HAND);
    }
  }

  private void protectOtherSubscribers() {
    List<String> slots =
        config.database().dialect() == Database.Dialect.POSTGRESQL
            ? new PostgresSubscriber(production, sandbox).othersAtRisk()
            : List.of();
    if (!slots.isEmpty()) {
      executor.object(
          "The replication slots %s may be sent capture's tables, and a subscriber that lacks them stops."
              .formatted(String.join(", ", slots)),
          "Give them a publication of named tables that the sandbox does not use." + BY_HAND);
    }
  }

  /**
   * After each instruction of a trigger, MySQL forgets that the statement passed a value to
   * LAST_INSERT_ID, and so tells the client 0. No trigger that does anything avoids that, and only
   * the user's code shows for certain that it has no such statement.
   */
  private void protectInsertIds(List<Table> tables) {
    for (String statement : production.statementsThatSetInsertIds()) {
      String target = statement.split(" SET | VALUES | \\(", 2)[0];
      if (tables.stream().anyMatch(table -> target.contains(table.identifier()))) {
        executor.object(
            "With a trigger on its table, this statement would give its client the insert id 0: "
                + statement.replaceAll("\\R", " ")
                + ".",
            "Leave the table out of capture.tables, or make it safe by reading the id with SELECT LAST_INSERT_ID()."
                + BY_HAND);
      }
    }
    if (config.database().dialect() == Database.Dialect.MYSQL
        && !insertIdsChecked
        && tables.stream().anyMatch(table -> production.state().triggersOf(table).isEmpty())) {
      executor.object(
          "Once a table has a trigger, a write to it that passes a value to LAST_INSERT_ID() gives its client the insert id 0.",
          "Search your code for that. Read such an id with SELECT LAST_INSERT_ID(), or leave its table out of capture.tables. Then run this again with --insert-ids-checked.");
    }
  }

  private void refuseUnfit(List<Table> tables) {
    for (String name : requireNonNullElse(config.tables(), Set.<String>of())) {
      if (!production.state().tables().containsKey(name)) {
        throw new CaptureException(
            "capture.tables names %s, which is no table of %s.".formatted(name, config.database()));
      }
    }
    if (tables.isEmpty()) {
      throw new CaptureException(config.database() + " has no table to capture.");
    }
    for (Table table : tables) {
      if (!table.transactional()) {
        throw new CaptureException(
            "Table %s is not InnoDB, so a rewind of it could not be rolled back. Convert it, or leave it out of capture.tables."
                .formatted(table.name()));
      }
    }
  }

  private void converge(Map<String, DatabaseState.InstalledRoute> routes) {
    InstallPlan plan = new InstallPlan(production, routes, route);
    PostgresSubscriber subscriber = subscriber();
    // The subscriber stops at a change to a table that it lacks, so it gets the tables first.
    if (subscriber != null) {
      executor.run(
          sandbox,
          new InstallPlan(sandbox, routes, route)
              .objects(plan.captured().stream().map(this::inSandbox).toList(), false));
    }
    List<String> rows = plan.rows();
    List<String> publishing = subscriber == null ? List.of() : subscriber.publish();
    executor.run(production, plan.objects(plan.captured(), true));
    executor.run(production, rows);
    if (subscriber != null) {
      executor.run(production, publishing);
      executor.run(sandbox, subscriber.follow());
    }
  }

  private Table inSandbox(Table table) {
    Table copy = sandbox.state().tables().get(table.name());
    if (copy == null || !copy.hasColumnsOf(table)) {
      throw new CaptureException(
          "Table %s is missing from the sandbox, or has other columns there. Give it production's schema first."
              .formatted(table.name()));
    }
    return copy;
  }

  /** Null where the sandbox needs nothing of its own: MySQL replicates routines and triggers. */
  private @Nullable PostgresSubscriber subscriber() {
    return config.database().dialect() == Database.Dialect.POSTGRESQL
            && !production.isSameAs(sandbox)
        ? new PostgresSubscriber(production, sandbox)
        : null;
  }

  /** Returns the database's other routes, for which the tables and triggers stay. */
  public Set<String> remove() {
    Map<String, DatabaseState.InstalledRoute> routes = new TreeMap<>(production.state().routes());
    routes.remove(route);
    if (!routes.isEmpty()) {
      converge(routes);
      // The remaining routers prune the journal of messages that are not listed.
      executor.run(
          production,
          List.of(
              "DELETE FROM turnout_messages WHERE route = " + production.script().literal(route)));
      return routes.keySet();
    }
    PostgresSubscriber subscriber = subscriber();
    boolean subscribed = subscriber != null && subscriber.isSubscribed();
    executor.run(production, new InstallPlan(production, routes, route).removal());
    if (subscribed && sandbox.state().routes().containsKey(route)) {
      executor.awaitSandbox(false);
    }
    if (subscriber != null) {
      executor.run(sandbox, new InstallPlan(sandbox, routes, route).removal());
    }
    return Set.of();
  }

  @Override
  public void close() {
    production.close();
    sandbox.close();
  }

  private record Printing(PrintWriter out) implements Executor {
    @Override
    public void object(String risk, String remedy) {
      out.println("-- " + risk);
    }

    @Override
    public void run(InspectedDatabase target, List<String> statements) {
      if (statements.isEmpty()) {
        return;
      }
      // The mysql client would end a routine at its first semicolon.
      boolean mysql = target.database().dialect() == Database.Dialect.MYSQL;
      out.println("-- On " + target.database() + (mysql ? "\nDELIMITER //" : ""));
      Stream.concat(Stream.of(target.catalog().get("limitInstallWaits")), statements.stream())
          .forEach(statement -> out.println(statement + (mysql ? " //\n" : ";\n")));
      out.println(mysql ? "DELIMITER ;" : "");
    }

    @Override
    public void awaitSandbox(boolean toHaveRoute) {
      if (!toHaveRoute) {
        out.println(
            "-- Wait until turnout_routes is empty in the sandbox, or its subscription will stop.");
      }
    }
  }

  private final class Applying implements Executor {
    @Override
    public void object(String risk, String remedy) {
      throw new CaptureException(risk + " " + remedy);
    }

    /** Waits only briefly for each lock, since production's writes queue up behind the wait. */
    @Override
    public void run(InspectedDatabase target, List<String> statements) {
      try {
        target.sql().execute(target.catalog().get("limitInstallWaits"));
        for (String statement : statements) {
          executeWhenFree(target.sql(), statement);
        }
      } catch (SQLException e) {
        throw new CaptureException(target.database(), e);
      }
    }

    private void executeWhenFree(Sql sql, String statement) throws SQLException {
      for (int tries = 1; ; tries++) {
        try {
          sql.execute(statement);
          return;
        } catch (SQLException e) {
          if (tries == TRIES_FOR_A_LOCK || !LockConflicts.isConflict(e)) {
            throw e;
          }
          LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
        }
      }
    }

    @Override
    public void awaitSandbox(boolean toHaveRoute) {
      Stopwatch waited = Stopwatch.started();
      while (sandboxHasRoute() != toHaveRoute) {
        if (waited.isOver(REPLICATES_WITHIN)) {
          throw new CaptureException(
              "The sandbox %s has not followed production within %d s. It must replicate the tables %s too. Run this again when it does."
                  .formatted(
                      config.sandbox(),
                      REPLICATES_WITHIN.toSeconds(),
                      String.join(", ", InstallPlan.SHARED_TABLES)));
        }
        LockSupport.parkNanos(POLL.toNanos());
      }
    }

    private boolean sandboxHasRoute() {
      try {
        return sandbox.sql().number("SELECT COUNT(*) FROM turnout_routes WHERE route = ?", route)
            > 0;
      } catch (SQLException notYetReplicated) {
        return false;
      }
    }
  }
}
