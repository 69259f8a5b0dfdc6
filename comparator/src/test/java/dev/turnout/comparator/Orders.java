package dev.turnout.comparator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.report.Check;
import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The route that the tests of reports and of the guard use. */
public final class Orders {
  private static final String YAML =
      """
      routes:
       orders:
        broker: sqlite:jobs.db
        table: jobs
        source: orders
        legacy: old
        candidate: {queue: new, dlq: new-dead}
        shadow: shade
        key: order_id
      """;

  private Orders() {}

  /** Lines of {@code more} continue the route when they are indented by two. */
  public static Config config(Path folder, String more) {
    return ConfigFile.load(
        folder.resolve("turnout.yaml"),
        (YAML + more).getBytes(UTF_8),
        Map.of(),
        ConfigFile.installedBrokers());
  }

  public static Store store(Config config) {
    return new Store(config.store(), Duration.ofSeconds(60));
  }

  public static Check check(List<Check> checks, String name) {
    return checks.stream()
        .filter(check -> check.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no " + name + " in " + checks));
  }
}
