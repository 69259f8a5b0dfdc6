package dev.turnout.worker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** A table with no unique key, so that a repeat shows. */
public final class Charges {
  private Charges() {}

  public static TestDatabase in(TestDatabase.Kind kind, InMemoryWorker harness) {
    TestDatabase database = kind.create();
    database.execute("CREATE TABLE charges (id VARCHAR(400), note VARCHAR(100))");
    harness.set("database", database.url()).set("concurrency", 4);
    return database;
  }

  public static String job(String id) {
    return "{'id':'" + id + "','type':'paid'}";
  }

  public static void charge(JsonNode payload, JobContext job) throws SQLException {
    job.insert("charges", Map.of("id", payload.get("id").asText(), "note", "java"));
  }

  public static void execute(JobContext job, String sql) throws SQLException {
    try (Statement statement = job.connection().createStatement()) {
      statement.execute(sql);
    }
  }

  public static List<String> ids(TestDatabase database) {
    return database.column("SELECT id FROM charges");
  }
}
