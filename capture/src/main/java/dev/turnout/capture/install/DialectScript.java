package dev.turnout.capture.install;

import dev.turnout.capture.Sql;
import dev.turnout.capture.Tokens;
import dev.turnout.connections.Database;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes the statements that differ between dialects. */
interface DialectScript {
  static DialectScript of(Database database, Sql sql) throws SQLException {
    return switch (database.dialect()) {
      case POSTGRESQL ->
          new PostgresScript(database, sql.text("SELECT quote_ident(current_schema())"));
      case MYSQL -> new MySqlScript(database, sql.number("SELECT @@server_id"));
      case SQLITE -> new SqliteScript(database);
    };
  }

  /** As the piece {@code installedRoutines} lists them. */
  List<String> routineNames();

  /** Creates or replaces the routines. */
  List<String> routines(List<Table> captured, boolean production);

  List<String> dropRoutines();

  /** The statements that create a table's triggers, one each. */
  List<String> triggers(Table table, List<Table> captured);

  String dropTrigger(DatabaseState.Trigger trigger);

  /** Text as an SQL string. */
  String literal(String text);

  static String join(
      List<Table.Column> columns, String separator, Function<Table.Column, String> each) {
    return columns.stream().map(each).collect(Collectors.joining(separator));
  }

  /** For dialects whose triggers share one namespace. A table's name may be too long to include. */
  static String triggerName(Table table, String event) {
    return "turnout_"
        + Tokens.of("", table.name())
        + "_"
        + event.toLowerCase(Locale.ROOT).replace(' ', '_');
  }

  static boolean haveOwnTriggers(List<Table> tables) {
    return tables.stream().anyMatch(Table::hasOwnTriggers);
  }
}
