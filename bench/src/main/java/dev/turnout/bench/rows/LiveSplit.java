package dev.turnout.bench.rows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.Measure;
import dev.turnout.store.blocks.ReportedOutcome;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * An hour of a live split with skewed keys, and a row for each message. Every tenth key is the
 * candidate's, which leaves one column null after the first quarter.
 */
record LiveSplit(Path file, int rows) {
  private static final String YAML =
      """
      routes:
        orders:
          broker: "sqlite:jobs.db"
          table: jobs
          source: orders
          legacy: orders.legacy
          candidate: orders.candidate
          key: order_id
          share: 10
          abort: {row_mismatch: 0.1%%}
          rows:
            invoices:
              legacy: {database: "%s", table: invoices}
              key: [id]
              route_key: order_id
      """;

  /** The key is {@link Orders#skewedKey}. */
  private static final String TABLE =
      """
      CREATE UNLOGGED TABLE invoices AS SELECT n AS id, order_id,
        CASE WHEN hashint4(n) %% 7 = 0 THEN 'open' ELSE 'paid' END AS status,
        abs(hashint4(-n) %% 99991) * 0.01 AS total, to_timestamp(1700000000 + n) AS created_at,
        CASE WHEN order_id %% 10 > 0 OR n < %1$d / 4 THEN 'customer' || n END AS email
      FROM generate_series(0, %1$d - 1) n, LATERAL (SELECT n * 0.6180339887::float8 AS turns) t,
        LATERAL (SELECT floor(power(1e6::float8, turns - floor(turns)))::int AS order_id) k""";

  static LiveSplit load(TestDatabase database, int rows) throws IOException {
    database.execute(TABLE.formatted(rows));
    database.execute("CREATE INDEX ON invoices (order_id)");
    database.execute("VACUUM ANALYZE invoices");
    Path file = Scratch.folder("split").resolve("turnout.yaml");
    Files.writeString(file, YAML.formatted(database.url()));
    try (Store store = new Store(ConfigFile.load(file).store(), Duration.ofMinutes(1))) {
      writeMessages(store, rows);
    }
    return new LiveSplit(file, rows);
  }

  private static void writeMessages(Store store, int messages) {
    long hour = Duration.ofHours(1).toMillis();
    long start = System.currentTimeMillis() - hour - 1000;
    float[] measures = new float[Measure.ALL.size()];
    Arrays.fill(measures, Float.NaN);
    byte[] none = {};
    BlockWriter blocks = new BlockWriter();
    for (int n = 0; n < messages; n++) {
      long time = start + hour * n / messages;
      int key = Orders.skewedKey(n);
      Side side = key % 10 == 0 ? Side.CANDIDATE : Side.LEGACY;
      Job job = new Job("Invoice", "m-" + n, 1, Integer.toString(key), null);
      blocks.message(
          BlockEntry.Kind.ROUTED, time, new RoutedMessage(job, side, Reason.BUCKET, null, null));
      blocks.outcome(
          side,
          new ReportedOutcome(
              AttemptResult.SUCCESS,
              time + 200,
              true,
              n,
              job.id(),
              job.type(),
              1,
              null,
              null,
              null,
              measures,
              none,
              none,
              null,
              new byte[0]));
      if (blocks.sizeBytes() > 32 << 20 || n == messages - 1) {
        store.evidence().append("orders", blocks.drain(), List.of());
      }
    }
  }

  /** The whole {@code turnout compare} command. Gives the columns that it flags. */
  List<String> turnout() {
    JsonNode split =
        Command.run(Processes.launcher().toString(), "compare", "--json", "-c", file.toString())
            .assertExit(3)
            .json()
            .at("/routes/orders/rows/invoices/split");
    assertThat(split.path("legacy_rows").asLong() + split.path("candidate_rows").asLong())
        .isEqualTo(rows);
    return split.findValuesAsText("column");
  }
}
