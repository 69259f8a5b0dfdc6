package dev.turnout.bench.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import dev.turnout.store.blocks.ReportedOutcome;
import java.nio.file.Path;
import java.util.Map;

/** Writes evidence as the router and the outcome readers do. */
final class Blocks {
  private static final byte[] NONE = {};
  private static final float[] DURATION = {25};

  private Blocks() {}

  static RouteConfig route(Path folder) {
    return config(folder).routes().values().iterator().next();
  }

  static Config config(Path folder) {
    String yaml =
        """
        routes:
          orders:
            broker: sqlite:jobs.db
            table: jobs
            source: orders
            legacy: old
            candidate: new
            shadow: shade
            key: order_id
        """;
    return ConfigFile.load(
        folder.resolve("turnout.yaml"),
        yaml.getBytes(UTF_8),
        Map.of(),
        ConfigFile.installedBrokers());
  }

  static void routed(BlockWriter into, long at, Side side, String id, String key) {
    into.message(
        BlockEntry.Kind.ROUTED,
        at,
        new RoutedMessage(
            new Job("order.paid", id, 1, key, null), side, Reason.BUCKET, null, null));
  }

  static void finished(BlockWriter into, long at, Side side, String id, boolean failed) {
    AttemptResult result = failed ? AttemptResult.FAILED : AttemptResult.SUCCESS;
    into.outcome(
        side,
        new ReportedOutcome(
            result,
            at,
            true,
            at,
            id,
            "order.paid",
            1,
            null,
            null,
            null,
            DURATION,
            NONE,
            NONE,
            null,
            new byte[0]));
  }
}
