package dev.turnout.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Harness.Contender;
import dev.turnout.bench.Medians;
import dev.turnout.bench.OperatorLatency;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.Ledger;
import dev.turnout.store.Store;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Evidence at scale: the ledger's cost, reading outcomes, a day's report, and comparing rows. */
public final class Bench {
  private static final String ROUTE =
      """
        orders:
          broker: "%s"
          table: jobs
          source: orders
          legacy: {queue: orders.legacy, outcomes: orders.jsonl}
          shadow: orders.shadow
          key: order_id
          mirror: 100
      """
          .formatted(new TableFixture(TestDatabase.Kind.SQLITE.create()).database().url());
  private static final String YAML = "routes:\n" + ROUTE;
  private static final int LINES_PER_POST = 1000;
  private static final String SECONDS = "seconds";
  private static final String CPU = "writer CPU us/msg";

  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          if (harness.wants("ledger")) {
            int messages = harness.scaled(5_000_000);
            Medians medians =
                harness.measure(
                    "Recording and storing the ledger",
                    new Contender("Turnout", () -> ledger(messages)));
            harness.atMost("ledger CPU us/msg", medians.of("Turnout", CPU), 0.5);
          }
          if (harness.wants("small")) {
            small(harness);
          }
          if (harness.wants("outcomes")) {
            outcomes(harness);
          }
          SyntheticEvidence.Shape day = SyntheticEvidence.Shape.day(harness.scaled(10_000_000));
          if (harness.wants("day")) {
            report(harness, "a day", 1, day);
          }
          if (harness.wants("skewed")) {
            report(harness, "a day with skewed keys", 1, day.skewed());
          }
          if (harness.wants("routes")) {
            report(
                harness,
                "a day on 100 routes",
                100,
                SyntheticEvidence.Shape.day(day.messages() / 100));
          }
          if (harness.wants("month")) {
            report(harness, "a month", 1, day.over(Duration.ofDays(29)));
          }
          dev.turnout.bench.rows.Bench.run(harness);
        });
  }

  /** A first try-out, where the time to start is all that counts. */
  private static void small(Harness harness) throws Exception {
    Path log = Scratch.folder("outcomes").resolve("orders.jsonl");
    SyntheticEvidence.writeMonolog(log, LINES_PER_POST);
    Medians medians =
        harness.measure(
            LINES_PER_POST + " Monolog lines",
            new Contender("turnout compare", () -> read(log, LINES_PER_POST)),
            new Contender("POST to turnout run", () -> post(log, LINES_PER_POST)));
    harness.atMost("seconds for a small report", medians.of("turnout compare", SECONDS), 3);
    harness.atMost("seconds for a first POST", medians.of("POST to turnout run", SECONDS), 1);
  }

  private static TrialFigures read(Path log, int lines) throws IOException {
    try (Turnout turnout = new Turnout().configure(YAML)) {
      Files.createSymbolicLink(turnout.folder().resolve("orders.jsonl"), log);
      return compare(turnout, 3, "/sides/legacy/attempts", lines);
    }
  }

  private static TrialFigures ledger(int messages) {
    List<List<RoutedMessage>> batches =
        IntStream.range(0, 200)
            .mapToObj(
                batch ->
                    IntStream.range(500 * batch, 500 * batch + 500)
                        .mapToObj(n -> SyntheticEvidence.routed(n, n / 3, Side.LEGACY))
                        .toList())
            .toList();
    try (Turnout turnout = new Turnout().configure(YAML);
        Store store = store(turnout)) {
      Ledger ledger = new Ledger(store, 32 << 20);
      store.counts().of("orders");
      Duration cpu = Processes.cpu(ProcessHandle.current());
      long started = System.nanoTime();
      int recorded = 0;
      while (recorded < messages) {
        batches.forEach(batch -> ledger.record("orders", Instant.now(), batch));
        ledger.flush();
        recorded += 100_000;
      }
      return TrialFigures.rate(recorded, Duration.ofNanos(System.nanoTime() - started))
          .withCpu("writer", Processes.cpu(ProcessHandle.current()).minus(cpu), recorded);
    }
  }

  /** The whole command on an empty store, start-up and report included, against jq alone. */
  private static void outcomes(Harness harness) throws Exception {
    int lines = harness.scaled(1_000_000);
    Path log = Scratch.folder("outcomes").resolve("php.jsonl");
    SyntheticEvidence.writeMonolog(log, lines);
    Medians medians =
        harness.measure(
            lines + " Monolog lines",
            new Contender("turnout compare", () -> read(log, lines)),
            new Contender("POST to turnout run", () -> post(log, lines)),
            new Contender(
                "jq -c .",
                () -> {
                  long started = System.nanoTime();
                  Command.run("sh", "-c", "jq -c . \"$0\" >/dev/null", log.toString())
                      .assertExit(0);
                  return timed(lines, started);
                }));
    harness.atLeast(
        "outcome lines against jq",
        medians.ratio("turnout compare", "jq -c .", TrialFigures.RATE),
        1);
    harness.atLeast(
        "outcome lines by HTTP against jq",
        medians.ratio("POST to turnout run", "jq -c .", TrialFigures.RATE),
        1);
  }

  /** One client, which waits until each request is stored before it sends the next. */
  private static TrialFigures post(Path log, int lines) throws IOException {
    List<byte[]> bodies = new ArrayList<>();
    try (BufferedReader in = Files.newBufferedReader(log)) {
      for (int read = 0; read < lines; read += LINES_PER_POST) {
        bodies.add(
            in.lines().limit(LINES_PER_POST).collect(Collectors.joining("\n")).getBytes(UTF_8));
      }
    }
    try (Turnout turnout = new Turnout().configure(YAML)) {
      Server router = Processes.turnout(turnout);
      try {
        router.awaitThat("it is ready", turnout::isReady);
        long started = System.nanoTime();
        for (byte[] body : bodies) {
          HttpRequest.Builder request =
              turnout
                  .request("/api/routes/orders/legacy/outcomes")
                  .POST(HttpRequest.BodyPublishers.ofByteArray(body));
          assertThat(turnout.send(request).statusCode()).isEqualTo(200);
        }
        TrialFigures reading = timed(lines, started);
        compare(turnout, 3, "/sides/legacy/attempts", lines);
        return reading;
      } finally {
        router.kill();
      }
    }
  }

  /** Shadow mode, the heaviest: two ledger entries and two outcomes for each message. */
  private static void report(Harness harness, String what, int routes, SyntheticEvidence.Shape each)
      throws Exception {
    List<String> names =
        IntStream.range(0, routes).mapToObj(n -> n == 0 ? "orders" : "orders" + n).toList();
    String yaml =
        names.stream()
            .map(name -> ROUTE.replace("orders", name))
            .collect(Collectors.joining("", "routes:\n", ""));
    int messages = routes * each.messages();
    int agreeing = each.messages() - SyntheticEvidence.failures(each.messages());
    try (Turnout turnout = new Turnout().configure(yaml)) {
      try (Store store = store(turnout)) {
        for (String name : names) {
          SyntheticEvidence.writeReadings(store, name, each.length());
          SyntheticEvidence.writeMirrored(store, name, each);
        }
      }
      Callable<TrialFigures> trial =
          () -> {
            long started = System.nanoTime();
            compare(turnout, 1, "/pairs/both_succeeded", agreeing);
            return timed(messages, started);
          };
      Medians medians =
          harness.measure(
              messages + " mirrored messages in " + what + ", 512 MB heap",
              new Contender("turnout compare", trial));
      harness.atMost(
          "seconds to report on " + what,
          medians.of("turnout compare", SECONDS) * 10_000_000 / messages,
          30);
      if (routes == 1) {
        looks(harness, turnout, what);
      }
    }
  }

  private static void looks(Harness harness, Turnout turnout, String what) throws Exception {
    turnout.through(Processes.launcher()).start();
    Medians medians =
        harness.measure(
            "A router that has just started on " + what,
            new Contender(
                "Turnout", () -> OperatorLatency.time(turnout, "orders", new TrialFigures())));
    harness.atMost(
        "seconds for `status` on " + what, medians.of("Turnout", OperatorLatency.STATUS), 1);
  }

  private static TrialFigures compare(Turnout turnout, int exit, String field, int expected) {
    long started = System.nanoTime();
    Command result =
        Command.run(
            new ProcessBuilder(
                    Processes.launcher().toString(),
                    "compare",
                    "--since",
                    "30d",
                    "--json",
                    "--html",
                    "report.html")
                .directory(turnout.folder().toFile()));
    TrialFigures reading = timed(expected, started);
    assertThat(result.assertExit(exit).json().at("/routes/orders" + field).asInt())
        .isEqualTo(expected);
    return reading;
  }

  private static TrialFigures timed(int messages, long started) {
    long nanos = System.nanoTime() - started;
    return TrialFigures.rate(messages, Duration.ofNanos(nanos)).with(SECONDS, nanos / 1e9);
  }

  private static Store store(Turnout turnout) {
    return new Store(ConfigFile.load(turnout.file()).store(), Duration.ofMinutes(1));
  }
}
