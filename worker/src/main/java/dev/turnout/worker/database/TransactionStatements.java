package dev.turnout.worker.database;

import dev.turnout.connections.Database;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the statements that commit or roll back, openly or as a side effect. */
final class TransactionStatements {
  private static final String COMMON = "--[^\\n]*+|\"[^\"]*+\"|`[^`]*+`";
  private static final String ESCAPED = "'(?:[^'\\\\]++|\\\\.)*+'";

  private static final Pattern QUOTED =
      Pattern.compile(
          COMMON + "|/\\*.*?\\*/|\\b[eE]" + ESCAPED + "|'[^']*+'|(\\$\\w*\\$).*?\\1",
          Pattern.DOTALL);

  /** MySQL runs what is inside a comment that starts with an exclamation mark. */
  private static final Pattern MYSQL_QUOTED =
      Pattern.compile(COMMON + "|#[^\\n]*+|/\\*M?!\\d*|/\\*.*?\\*/|" + ESCAPED, Pattern.DOTALL);

  private static final Pattern COMMENT_EDGE = Pattern.compile("/\\*|\\*/");

  private static final String CONTROL =
      "COMMIT|END|ABORT|BEGIN|START|PREPARE\\s+TRANSACTION|ROLLBACK(?!\\s+(\\w+\\s+)?TO\\b)";
  private static final Pattern ENDS = statement(CONTROL);
  private static final Pattern MYSQL_ENDS =
      statement(
          CONTROL
              + "|XA|ALTER|RENAME|TRUNCATE|LOCK|UNLOCK|GRANT|REVOKE|ANALYZE\\s+TABLE|OPTIMIZE|REPAIR"
              + "|FLUSH|(CREATE|DROP)(?!\\s+TEMPORARY)|SET\\b[^;]*AUTOCOMMIT");

  private static final Pattern ROLLS_BACK = statement("ROLLBACK|ABORT");

  /**
   * Anything but a plain read. A read may lock with a clause, or in a function that it is made of.
   */
  private static final Pattern MAY_LOCK =
      Pattern.compile(
          "(^|;)[\\s(]*+(?!(SELECT|WITH|SHOW|SET|SAVEPOINT|RELEASE)\\b)\\S"
              + "|\\b(INSERT\\s+INTO|UPDATE|DELETE|MERGE|FOR\\s+(KEY\\s+)?SHARE|LOCK\\s+IN|\\w*LOCK\\w*\\s*\\(|FROM\\s+[\\w.]+\\()"
              + "|^\\s*+SELECT\\s(?!.*\\bFROM\\b).*\\(",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private TransactionStatements() {}

  static boolean mayLock(String sql, Database.Dialect dialect) {
    return contains(MAY_LOCK, sql, dialect);
  }

  private static Pattern statement(String starts) {
    return Pattern.compile("(^|;)\\s*+(" + starts + ")\\b", Pattern.CASE_INSENSITIVE);
  }

  static boolean endsTransaction(String sql, Database.Dialect dialect) {
    return contains(dialect == Database.Dialect.MYSQL ? MYSQL_ENDS : ENDS, sql, dialect);
  }

  /** Whether SQL for which {@link #endsTransaction} is true does so by rolling back. */
  static boolean rollsBack(String sql, Database.Dialect dialect) {
    return contains(ROLLS_BACK, sql, dialect);
  }

  /** Searches the SQL without its comments and quoted text. */
  private static boolean contains(Pattern statement, String sql, Database.Dialect dialect) {
    Pattern quoted = dialect == Database.Dialect.MYSQL ? MYSQL_QUOTED : QUOTED;
    StringBuilder bare = new StringBuilder();
    Matcher skipped = quoted.matcher(sql);
    int from = 0;
    while (skipped.find(from)) {
      bare.append(sql, from, skipped.start()).append(' ');
      boolean nests =
          dialect == Database.Dialect.POSTGRESQL && sql.startsWith("/*", skipped.start());
      from = nests ? endOfNestedComment(sql, skipped.start()) : skipped.end();
    }
    return statement.matcher(bare.append(sql, from, sql.length())).find();
  }

  private static int endOfNestedComment(String sql, int start) {
    Matcher edge = COMMENT_EDGE.matcher(sql).region(start, sql.length());
    int depth = 0;
    while (edge.find()) {
      depth += edge.group().equals("/*") ? 1 : -1;
      if (depth == 0) {
        return edge.end();
      }
    }
    return sql.length();
  }
}
