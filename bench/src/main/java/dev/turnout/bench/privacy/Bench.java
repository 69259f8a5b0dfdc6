package dev.turnout.bench.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.bench.Harness;
import dev.turnout.bench.TrialFigures;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Job;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.Ledger;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.store.tables.MirroredMessage;
import dev.turnout.testkit.Scratch;
import java.io.ByteArrayInputStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What encryption and hashing add to the CPU time of storing evidence, on SQLite. */
public final class Bench {
  private static final int BATCH = 1000;
  private static final String ROUTE =
      "routes:\n  orders:\n    {broker: 'redis://127.0.0.1', source: a, legacy: b, key: email%s}\n";
  private static final String STORE_KEY = "store_key: " + "s".repeat(32);
  private static final String HASH =
      ", hash: {key: %s, fields: [email, mail.to]}".formatted("h".repeat(32));
  private static final String OUTCOME =
      """
      {"message_id":"m-%d","outcome":"success","duration_ms":6.8,"rows":{"invoices":[{"order_id":%1$d,"email":"ann%1$d@example.com","total":"10.50","created_at":"2027-01-31 14:05:00"}]},"effects":[{"type":"mail","to":"ann%1$d@example.com","subject":"Invoice %1$d for ann%1$d@example.com"}]}
      """;

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(arguments, Bench::run);
  }

  static void run(Harness harness) throws Exception {
    int batches = harness.scaled(50);
    harness.measure(
        "Storing",
        new Harness.Contender("plain", () -> trial(ROUTE.formatted(""), batches)),
        new Harness.Contender("store_key", () -> trial(ROUTE.formatted("") + STORE_KEY, batches)),
        new Harness.Contender("and hash", () -> trial(ROUTE.formatted(HASH) + STORE_KEY, batches)));
  }

  private static TrialFigures trial(String yaml, int batches) {
    Config config =
        ConfigFile.load(
            Scratch.folder("privacy").resolve("turnout.yaml"),
            yaml.getBytes(UTF_8),
            Map.of(),
            ConfigFile.installedBrokers());
    RouteConfig route = requireNonNull(config.routes().get("orders"));
    byte[] lines =
        IntStream.range(0, BATCH)
            .mapToObj(OUTCOME::formatted)
            .collect(Collectors.joining())
            .getBytes(UTF_8);
    List<RoutedMessage> routed =
        IntStream.range(0, BATCH)
            .mapToObj(i -> new Job("paid", "m-" + i, 1, "ann" + i + "@example.com", null))
            .map(job -> new RoutedMessage(job, Side.LEGACY, Reason.BUCKET, null, null))
            .toList();
    PlainMessage body = PlainMessage.of("x".repeat(1024));
    try (Store store = new Store(config.store(), Duration.ofMinutes(1))) {
      Instant now = store.now();
      List<MirroredMessage> copies =
          routed.stream().map(one -> new MirroredMessage(body, one.job(), now)).toList();
      Ledger ledger = new Ledger(store, 1L << 30);
      Runnable entries =
          () -> {
            ledger.record("orders", now, routed.stream().map(route::stored).toList());
            ledger.flush();
          };
      Runnable outcomes =
          () ->
              new OutcomeIntake(store).ingest(route, Side.LEGACY, new ByteArrayInputStream(lines));
      long count = (long) batches * BATCH;
      return new TrialFigures()
          .withCpu("ledger", cpu(batches, entries), count)
          .withCpu("outcome", cpu(batches, outcomes), count)
          .withCpu("copy", cpu(batches, () -> store.copies().addInert("orders", copies)), count);
    }
  }

  private static Duration cpu(int times, Runnable work) {
    long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    IntStream.range(0, times).forEach(time -> work.run());
    return Duration.ofNanos(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before);
  }
}
