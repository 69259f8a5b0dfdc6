package dev.turnout.brokers.sql.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** An SQL condition and the values of its parameters. */
public record SqlCondition(String sql, List<Object> arguments) {
  public static final SqlCondition ALWAYS = new SqlCondition("1 = 1", List.of());

  public SqlCondition and(SqlCondition more) {
    return and(more.sql, more.arguments.toArray());
  }

  public SqlCondition and(String more, Object... values) {
    List<Object> all = new ArrayList<>(arguments);
    Collections.addAll(all, values);
    return new SqlCondition(sql + " AND " + more, all);
  }
}
