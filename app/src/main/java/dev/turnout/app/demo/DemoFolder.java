package dev.turnout.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder that the demo plays in, and the configuration that it starts from. */
record DemoFolder(Path path, Map<String, String> environment, Map<String, String> workerVariables) {
  private static final String MARK = "# Written by `turnout demo`";
  private static final String BROKER_VARIABLE = "TURNOUT_DEMO_BROKER";
  private static final String OWN_FILES =
      "(turnout|jobs|shop)\\.db(-wal|-shm|-journal)?|logs|reports|(shadow-)?report\\.html";

  Path file() {
    return path.resolve("turnout.yaml");
  }

  /** A null broker is a jobs table in SQLite. */
  static DemoFolder prepare(Path path, @Nullable String broker) throws IOException {
    String text = broker == null ? "sqlite:jobs.db" : broker;
    Url url;
    try {
      url = Url.parse(text);
    } catch (IllegalArgumentException e) {
      throw new ConfigException("--broker " + e.getMessage() + ".", e);
    }
    boolean sql = url.scheme().matches("sqlite|postgres(ql)?|mysql|mariadb");
    String table = broker == null ? "jobs" : "turnout_demo_jobs";
    // A worker's relative paths start at the working directory, and the file's at its folder.
    String anchored =
        url.scheme().equals("sqlite") ? Database.of(url, path).url().toString() : text;
    DemoFolder folder =
        new DemoFolder(
            path,
            Map.of(BROKER_VARIABLE, text),
            Map.of("TURNOUT_BROKER", anchored, "TURNOUT_TABLE", sql ? table : ""));
    folder.clear();
    Files.createDirectories(path.resolve("logs"));

    // A shared broker may hold an earlier run's messages, so each run there has its own queues.
    String queue =
        broker == null ? "orders" : "turnout-demo-" + UUID.randomUUID().toString().substring(0, 8);
    String brokerLines =
        url.hasSecret() ? "${" + BROKER_VARIABLE + "}" : "'" + text.replace("'", "''") + "'";
    if (sql) {
      brokerLines += "\n    table: " + table;
    }
    UnaryOperator<String> group =
        role ->
            url.scheme().startsWith("kafka")
                ? ", group: " + queue + "-" + role + ", start: earliest"
                : "";
    try (InputStream template =
        requireNonNull(DemoFolder.class.getResourceAsStream("turnout.yaml"))) {
      Files.writeString(
          folder.file(),
          new String(template.readAllBytes(), UTF_8)
              .formatted(
                  queue,
                  brokerLines,
                  group.apply("router"),
                  group.apply("old"),
                  group.apply("new"),
                  group.apply("dark")));
    }
    return folder;
  }

  /** Deletes only what an earlier demo made. */
  private void clear() throws IOException {
    if (!Files.exists(path)) {
      return;
    }
    List<Path> entries;
    try (Stream<Path> listing = Files.list(path)) {
      entries = listing.toList();
    }
    if (!entries.isEmpty()
        && !(Files.exists(file()) && Files.readString(file()).startsWith(MARK))) {
      throw new ConfigException(
          path
              + " holds files that are not the demo's; move it, or run the demo in another folder.");
    }
    for (Path entry : entries) {
      if (entry.getFileName().toString().matches(OWN_FILES)) {
        try (Stream<Path> tree = Files.walk(entry)) {
          for (Path each : tree.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(each);
          }
        }
      }
    }
  }
}
