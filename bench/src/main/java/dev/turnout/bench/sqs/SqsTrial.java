package dev.turnout.bench.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.bench.Audit;
import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.sqs.ElasticMq;
import dev.turnout.testkit.sqs.SqsFixture;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** One router on fresh queues. The proxy that adds the delay also counts its calls. */
final class SqsTrial {
  static final String CALLS = "calls/msg";

  private static final String RECEIVE = "ReceiveMessage";
  private static final Duration LIMIT = Duration.ofMinutes(10);

  private final SqsFixture sqs;
  private final String source = "q" + UUID.randomUUID();
  private final String legacy = source + "-legacy";
  private final String candidate = source + "-candidate";

  SqsTrial(SqsFixture sqs) {
    this.sqs = sqs;
    Stream.of(source, legacy, candidate).forEach(sqs::create);
  }

  Server startLoop() {
    return Processes.peer(
        BatchLoop.class,
        sqs.proxy().endpoint().toString(),
        sqs.url(source),
        sqs.url(legacy),
        sqs.url(candidate));
  }

  Server startTurnout() {
    String yaml =
        """
        routes:
          %s:
            broker: sqs://%s
            endpoint: %s
            source: %s
            legacy: %s
            candidate: %s
            key: order_id
            share: %d
        """
            .formatted(
                Orders.ROUTE,
                ElasticMq.REGION,
                sqs.proxy().endpoint(),
                source,
                legacy,
                candidate,
                Orders.SHARE);
    return Processes.turnout(new Turnout().configure(yaml));
  }

  /**
   * Timed from the first receive to the last delete. The calls are all since the router's start.
   */
  TrialFigures drain(int count, Function<SqsTrial, Server> start) {
    fill(count);
    long callsBefore = allCalls();
    long receives = calls(RECEIVE);
    long fewestDeletes = calls("DeleteMessageBatch") + count / 10;
    TrialFigures reading;
    try (Server router = start.apply(this)) {
      router.awaitThat("it receives", () -> calls(RECEIVE) > receives);
      long began = System.nanoTime();
      Duration cpu = Processes.cpu(router.handle());
      // The depth costs the server a scan, so it is asked for only near the end.
      Waits.forThat("the source is drained")
          .atMost(LIMIT)
          .until(() -> calls("DeleteMessageBatch") >= fewestDeletes && sqs.isDrained(source));
      reading =
          TrialFigures.rate(count, Duration.ofNanos(System.nanoTime() - began))
              .with(CALLS, (double) (allCalls() - callsBefore) / count)
              .withCpu("router", Processes.cpu(router.handle()).minus(cpu), count)
              .with("peak MB", Processes.peakMegabytes(router.handle()));
    }
    Audit audit = new Audit(count);
    sqs.take(legacy).forEach(body -> audit.legacy(body.getBytes(UTF_8)));
    sqs.take(candidate).forEach(body -> audit.candidate(body.getBytes(UTF_8)));
    audit.requireExact();
    return reading;
  }

  int idleReceives() throws InterruptedException {
    fill(1000);
    try (Server router = startTurnout()) {
      router.awaitThat("the source is drained", () -> sqs.isDrained(source));
      long before = calls(RECEIVE);
      TimeUnit.MINUTES.sleep(1);
      long receives = calls(RECEIVE) - before;
      fill(1);
      router.awaitThat("it still routes", () -> sqs.isDrained(source));
      return Math.toIntExact(receives);
    }
  }

  private void fill(int count) {
    sqs.send(
        source,
        IntStream.range(0, count)
            .mapToObj(
                n ->
                    SendMessageBatchRequestEntry.builder()
                        .messageBody(new String(Orders.body(n), UTF_8)))
            .toList());
  }

  private long calls(String action) {
    return sqs.proxy().calls().getOrDefault(action, 0L);
  }

  private long allCalls() {
    return sqs.proxy().calls().values().stream().mapToLong(Long::longValue).sum();
  }
}
