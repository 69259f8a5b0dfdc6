package dev.turnout.bench.verdicts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A trial's {@code turnout.yaml}. Its broker is never opened. */
final class RouteFile {
  static final String ROUTE = "orders";

  private static final String TEXT =
      """
      routes:
        orders:
          broker: sqlite:jobs.db
          table: jobs
          source: orders
          legacy: {queue: legacy%s}
          shadow: {queue: shadow, dlq: shadow.dlq}
          candidate: {queue: candidate, dlq: candidate.dlq}
          key: customer
          salt: seed%d
          share: 100
          mirror: %d
          plan: {steps: %s, hold: %dm}
          abort: {%s}
      """;
  private static final String ROWS =
      """
      rows:
        invoices:
          legacy: {database: "sqlite:shop.db", table: invoices}
          shadow: {database: "sqlite:shop.db", table: shadow_invoices}
          key: [customer, number]
      """;
  private static final String INVARIANT =
      "invariants: {booked: {database: 'sqlite:shop.db', query: '%s'}}"
          .formatted(ShopDatabase.MISBOOKED);

  private RouteFile() {}

  static Config load(VerdictTrial trial, Path folder) {
    return ConfigFile.load(
        folder.resolve("turnout.yaml"),
        text(trial).getBytes(UTF_8),
        Map.of(),
        ConfigFile.installedBrokers());
  }

  private static String text(VerdictTrial trial) {
    Kind kind = trial.kind();
    List<String> abort = new ArrayList<>(kind.abortLines);
    abort.add("every: " + kind.every.toSeconds() + "s");
    if (kind.rows == Kind.Rows.UNDER_AN_INVARIANT) {
      abort.add(INVARIANT);
    }
    String route =
        TEXT.formatted(
            trial.setup().countsLegacysDeadLetters() ? ", dlq: legacy.dlq" : "",
            trial.seed(),
            trial.setup().mirror,
            kind.steps(trial.setup()).stream().map(step -> step == 0 ? "shadow" : step).toList(),
            kind.hold.toMinutes(),
            String.join(", ", abort));
    return kind.rows == Kind.Rows.IN_TABLES ? route + ROWS.indent(4) : route;
  }
}
