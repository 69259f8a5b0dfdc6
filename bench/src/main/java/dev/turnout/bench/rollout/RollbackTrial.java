package dev.turnout.bench.rollout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.bench.Orders;
import dev.turnout.bench.Processes;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One run on an empty Redis. Each ends by checking that legacy has every message once. */
final class RollbackTrial implements AutoCloseable {
  static final String FROM_START = "from the command's start s";
  static final String UNTIL_MOVING = "until the backlog moves s";

  /** The default of {@code abort.every}. */
  static final int GUARD_SECONDS = 10;

  private static final int BATCH = 1000;
  private static final Duration WATCHED = Duration.ofSeconds(3);
  private static final Duration POLL = Duration.ofMillis(5);

  private final RedisServer redis;
  private final ListFixture lists;
  private final TestRoute route;
  private final List<Server> routers = new ArrayList<>();
  private int published;

  RollbackTrial(RedisServer redis) {
    this.redis = redis;
    redis.call("FLUSHALL");
    lists = ListFixture.plain(redis);
    route = new TestRoute(lists);
  }

  /** Until the last moment at which any router was seen to have sent the candidate more. */
  TrialFigures rollback(TestDatabase store) {
    List<Turnout> replicas = List.of(route.turnout, new Turnout(), new Turnout());
    for (Turnout replica : replicas) {
      start(replica.configure("store: \"" + store.url() + "\"\n" + route.yaml(50, 0)), 50);
    }
    publish(route.source, BATCH);
    await("the candidate has traffic", () -> depth(route.candidate) > 0);
    long began = System.nanoTime();
    CompletableFuture<Long> returned =
        CompletableFuture.supplyAsync(
            () -> {
              run("rollback", TestRoute.NAME);
              return System.nanoTime();
            });
    long last = began;
    double sent = 0;
    while (!returned.isDone()
        || System.nanoTime() - Math.max(last, returned.join()) < WATCHED.toNanos()) {
      if (System.nanoTime() - began > Waits.LIMIT.toNanos()) {
        throw new AssertionError("The candidate's traffic never stopped");
      }
      publish(route.source, 50);
      LockSupport.parkNanos(4 * POLL.toNanos());
      double now =
          replicas.stream()
              .mapToDouble(one -> one.metric("turnout_routed_total", "side=\"candidate\""))
              .sum();
      last = now > sent ? System.nanoTime() : last;
      sent = now;
    }
    audit();
    return new TrialFigures()
        .with(FROM_START, seconds(began, last))
        .with("from its return s", Math.max(0, seconds(returned.join(), last)));
  }

  TrialFigures abort(int backlog) {
    start(route.configure(50, 0), 50);
    List<TestMessage> taken = route.publish(400);
    route.awaitIn(taken, route.legacy, route.candidate);
    route.report("legacy", "success", TestRoute.between(50, 100, taken));
    fill(2 * backlog);
    long waiting = depth(route.candidate);
    long failed = System.nanoTime();
    route.report("candidate", "failed", TestRoute.between(0, 50, taken));
    long moving = await("the backlog moves", () -> depth(route.candidate) < waiting);
    long moved = await("the backlog has moved", () -> depth(route.candidate) == 0);
    audit();
    return new TrialFigures()
        .with(UNTIL_MOVING, seconds(failed, moving))
        .with("until it is on legacy s", seconds(failed, moved))
        .with("messages", (double) waiting);
  }

  TrialFigures reclaim(int backlog) {
    start(route.configure(100, 0), 100);
    fill(backlog);
    CompletableFuture<?> command =
        CompletableFuture.runAsync(() -> run("rollback", TestRoute.NAME));
    long moving = await("the backlog moves", () -> depth(route.candidate) < backlog);
    long moved = await("the backlog has moved", () -> depth(route.candidate) == 0);
    command.join();
    audit();
    return TrialFigures.rate(backlog, Duration.ofNanos(moved - moving));
  }

  /** The time includes the command's start. */
  TrialFigures replay(int letters) {
    route.configure(0, 0);
    publish(route.candidateDlq, letters);
    long began = System.nanoTime();
    run("dlq", "replay", TestRoute.NAME, "--rate", "100000000");
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    audit();
    return TrialFigures.rate(letters, took);
  }

  private void start(Turnout turnout, int share) {
    Server router = Processes.turnout(turnout);
    routers.add(router);
    router.awaitThat(
        "it routes", () -> turnout.isReady() && turnout.metric("turnout_share_percent") == share);
  }

  private void run(String... arguments) {
    Processes.command(route.turnout, arguments).assertExit(0);
  }

  private void fill(int messages) {
    publish(route.source, messages);
    await("all are routed", () -> depth(route.source) == 0);
  }

  private void publish(String queue, int messages) {
    int end = published + messages;
    for (int from = published; from < end; from += BATCH) {
      // Apart from the numbers of the route's own samples.
      lists.add(
          queue,
          IntStream.range(from, Math.min(end, from + BATCH))
              .mapToObj(number -> new String(Orders.body(BATCH + number), UTF_8))
              .toList());
    }
    published = end;
  }

  private void audit() {
    await(
        "the other queues are empty",
        () ->
            Stream.of(route.source, route.candidate, route.candidateDlq)
                .allMatch(lists::isDrained));
    BitSet seen = new BitSet();
    long count = 0;
    for (List<String> some = lists.take(route.legacy);
        !some.isEmpty();
        some = lists.take(route.legacy)) {
      some.forEach(body -> seen.set(Orders.numberIn(body.getBytes(UTF_8))));
      count += some.size();
    }
    if (count != published || seen.cardinality() != published) {
      throw new AssertionError(
          "Of %d messages legacy has %d, in %d deliveries"
              .formatted(published, seen.cardinality(), count));
    }
  }

  private long depth(String queue) {
    return redis.number("LLEN", lists.key(queue));
  }

  /** Gives the moment at which it held. */
  private static long await(String what, Callable<Boolean> condition) {
    Waits.forThat(what).pollInterval(POLL).until(condition);
    return System.nanoTime();
  }

  private static double seconds(long from, long to) {
    return (to - from) / 1e9;
  }

  @Override
  public void close() {
    routers.forEach(Server::kill);
  }
}
