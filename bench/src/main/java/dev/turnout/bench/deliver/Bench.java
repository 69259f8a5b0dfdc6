package dev.turnout.bench.deliver;

import dev.turnout.bench.Harness;
import dev.turnout.bench.Medians;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.bench.backlog.PhpJobs;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Posts a backlog of Laravel jobs on Redis to a local endpoint. Turnout does all that {@code run}
 * does: it routes each job, unserializes and signs it, and stores its outcome.
 */
public final class Bench {
  private static final String OURS = "turnout run";
  private static final String PEER = "Plain loop, 16 threads";
  private static final String QUEUE = "orders";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final RedisServer redis;
  private final ListFixture queues;
  private final int jobs;
  private final int waitMillis;

  private Bench(RedisServer redis, int jobs, int waitMillis) {
    this.redis = redis;
    this.jobs = jobs;
    this.waitMillis = waitMillis;
    queues = ListFixture.laravel(redis);
  }

  public static void main(String[] arguments) {
    Harness.run(arguments, Bench::run);
  }

  private static void run(Harness harness) throws Exception {
    try (RedisServer redis = new RedisServer("--appendonly", "no")) {
      if (harness.wants("fast")) {
        Bench fast = new Bench(redis, harness.scaled(100_000), 0);
        Medians medians =
            harness.measure(
                "An endpoint that answers at once",
                new Harness.Contender(OURS, () -> fast.trial(fast::turnout)),
                new Harness.Contender(PEER, () -> fast.trial(url -> fast.loop(url, 16))));
        harness.atLeast("Jobs a second", medians.of(OURS, TrialFigures.RATE), 5000);
      }
      if (harness.wants("slow")) {
        Bench slow = new Bench(redis, harness.scaled(4000), 50);
        Medians medians =
            harness.measure(
                "An endpoint that takes 50 ms",
                new Harness.Contender(OURS, () -> slow.trial(slow::turnout)),
                new Harness.Contender(PEER, () -> slow.trial(url -> slow.loop(url, 16))),
                new Harness.Contender(
                    "Plain loop, 64 threads", () -> slow.trial(url -> slow.loop(url, 64))));
        harness.atLeast("Times the plain loop", medians.ratio(OURS, PEER, TrialFigures.RATE), 2);
      }
    }
  }

  private Server turnout(String url) {
    return Processes.turnout(
        new Turnout()
            .configure(
                """
                routes:
                  orders:
                %s
                    format: laravel
                    source: %s
                    legacy: old
                    candidate: {queue: new, dlq: dead, url: "%s", secret: %s}
                    key: orderId
                    share: 100
                """
                    .formatted(queues.routeYaml().indent(4), QUEUE, url, "A".repeat(44))));
  }

  private Server loop(String url, int threads) {
    return Processes.peer(
        PlainLoop.class, redis.url(), queues.key(QUEUE), url, Integer.toString(threads));
  }

  /** Timed by the endpoint, from its first request to its last answer, so with a cold JVM. */
  private TrialFigures trial(Function<String, Server> contender) {
    redis.call("FLUSHALL");
    for (int first = 0; first < jobs; first += 5000) {
      queues.add(
          QUEUE,
          IntStream.range(first, Math.min(jobs, first + 5000))
              .mapToObj(PhpJobs.LARAVEL::body)
              .toList());
    }
    int port = Ports.free();
    String url = "http://127.0.0.1:" + port + "/jobs";
    try (Server endpoint =
        Processes.peer(
            CountingEndpoint.class, Integer.toString(port), Integer.toString(waitMillis))) {
      endpoint.awaitPort(port);
      try (Server sender = contender.apply(url)) {
        sender.awaitThat("the endpoint has every job", () -> progress(url)[0] == jobs);
        return TrialFigures.rate(jobs, Duration.ofNanos(progress(url)[1]))
            .withCpu("sender", Processes.cpu(sender.handle()), jobs)
            .with("peak MB", Processes.peakMegabytes(sender.handle()));
      }
    }
  }

  private static long[] progress(String url) {
    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
    String text = HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body();
    return Stream.of(text.split(" ")).mapToLong(Long::parseLong).toArray();
  }
}
