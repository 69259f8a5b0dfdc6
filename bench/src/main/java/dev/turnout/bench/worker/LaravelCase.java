package dev.turnout.bench.worker;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.bench.backlog.PhpJobs;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One JVM against 40 {@code queue:work} processes, on one Redis queue that never runs dry. */
final class LaravelCase {
  private static final String OURS = "Worker library, one JVM";
  private static final String PEER = "Laravel, 40 processes";
  private static final String PER_RESIDENT = "msg/s per GB resident";

  /** Counts a page that processes share once among them, which favours PHP. */
  private static final String PER_PROPORTIONAL = "msg/s per GB proportional";

  private static final int PROCESSES = 40;
  private static final int CONCURRENCY = 500;
  private static final String QUEUE = "orders";

  private final RedisServer redis;
  private final Duration window;

  private LaravelCase(RedisServer redis, Duration window) {
    this.redis = redis;
    this.window = window;
  }

  static void run(Harness harness) throws Exception {
    try (RedisServer redis = new RedisServer("--appendonly", "no")) {
      LaravelCase trials = new LaravelCase(redis, Duration.ofMillis(harness.scaled(15_000)));
      Medians medians =
          harness.measure(
              "A 50 ms job on Redis",
              new Harness.Contender(OURS, trials::library),
              new Harness.Contender(PEER, trials::laravel));
      for (String figure : List.of(PER_RESIDENT, PER_PROPORTIONAL)) {
        harness.atLeast("Times Laravel's " + figure, medians.ratio(OURS, PEER, figure), 10);
      }
    }
  }

  private TrialFigures library() throws IOException, InterruptedException {
    Path outcomes = Scratch.folder("outcomes");
    return measure(
        CONCURRENCY,
        outcomes.resolve(QUEUE),
        List.of(
            Processes.peer(
                WaitingWorker.class,
                "broker=" + redis.url(),
                "prefix=shop_database_",
                "format=laravel",
                "key=orderId",
                "live_queue=" + QUEUE,
                "dlq=failed",
                "concurrency=" + CONCURRENCY,
                "outcomes=" + outcomes)));
  }

  private TrialFigures laravel() throws IOException, InterruptedException {
    FrameworkApp app =
        FrameworkApp.laravel(TestDatabase.Kind.SQLITE.create())
            .with("QUEUE_CONNECTION", "redis")
            .with("REDIS_PORT", redis.port());
    return measure(
        PROCESSES,
        app.outcomeFolder(QUEUE),
        Stream.generate(() -> app.startWorker("--sleep=1", "--quiet")).limit(PROCESSES).toList());
  }

  /** Warms up for one window and measures the next, by the successes in the outcome lines. */
  private TrialFigures measure(int atOnce, Path outcomes, List<Server> workers)
      throws IOException, InterruptedException {
    try {
      fill((int) (atOnce * (2 * window.toMillis() + 10_000) / WaitingWorker.WAIT_MS));
      Waits.forThat("jobs succeed").until(() -> successes(outcomes, Instant.MIN, Instant.MAX) > 0);
      Thread.sleep(window.toMillis());
      Instant from = Instant.now();
      Duration cpuBefore = cpu(workers);
      Thread.sleep(window.toMillis());
      Duration cpu = cpu(workers).minus(cpuBefore);
      Instant to = Instant.now();
      double resident = gigabytes(workers, "Rss:");
      double proportional = gigabytes(workers, "Pss:");
      assertThat(ListFixture.laravel(redis).isDrained(QUEUE)).as("the queue ran dry").isFalse();
      workers.forEach(Server::kill);
      long jobs = successes(outcomes, from, to);
      double rate = jobs * 1e9 / Duration.between(from, to).toNanos();
      return new TrialFigures()
          .with(TrialFigures.RATE, rate)
          .withCpu("worker", cpu, jobs)
          .with("MB resident", resident * 1000)
          .with("MB proportional", proportional * 1000)
          .with(PER_RESIDENT, rate / resident)
          .with(PER_PROPORTIONAL, rate / proportional);
    } finally {
      workers.forEach(Server::kill);
      redis.call("FLUSHALL");
    }
  }

  private void fill(int jobs) {
    for (int first = 0; first < jobs; first += 5000) {
      ListFixture.laravel(redis)
          .add(
              QUEUE,
              IntStream.range(first, first + 5000)
                  .mapToObj(
                      number -> PhpJobs.LARAVEL.body(number).replace("ShipOrder", "WaitOrder"))
                  .toList());
    }
  }

  private static long successes(Path folder, Instant from, Instant to) throws IOException {
    Pattern time = Pattern.compile("\"time\":\"([^\"]+)\"");
    long count = 0;
    for (File file : requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
      try (Stream<String> lines = Files.lines(file.toPath())) {
        count +=
            lines
                .filter(line -> line.contains("\"outcome\":\"success\""))
                .map(time::matcher)
                .filter(Matcher::find)
                .map(found -> OffsetDateTime.parse(found.group(1)).toInstant())
                .filter(at -> !at.isBefore(from) && at.isBefore(to))
                .count();
      }
    }
    return count;
  }

  private static Duration cpu(List<Server> workers) {
    return workers.stream()
        .map(worker -> Processes.cpu(worker.handle()))
        .reduce(Duration.ZERO, Duration::plus);
  }

  private static double gigabytes(List<Server> workers, String field) throws IOException {
    long kibibytes = 0;
    for (Server worker : workers) {
      for (String line :
          Files.readAllLines(Path.of("/proc/" + worker.handle().pid() + "/smaps_rollup"))) {
        kibibytes += line.startsWith(field) ? Long.parseLong(line.replaceAll("\\D", "")) : 0;
      }
    }
    return kibibytes * 1024 / 1e9;
  }
}
