package dev.turnout.app.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Rollback and replay where the frameworks keep delayed jobs apart. The application's own queue
 * stands for the candidate's, so that its backlog is just as PHP writes it.
 */
class RecoveryTest {
  private final String candidate = "orders-" + UUID.randomUUID().toString().substring(0, 8);
  private final String legacy = candidate + ".legacy";
  private final Turnout turnout = new Turnout();
  private final List<Server> workers = new ArrayList<>();

  static Stream<Named<Function<String, Shop>>> shops() {
    return Stream.of(
        Named.of("Laravel on Redis", LaravelShop::onRedis),
        Named.of("Laravel on Beanstalkd", LaravelShop::onBeanstalkd),
        Named.of("Symfony on Redis", SymfonyShop::onRedis));
  }

  @ParameterizedTest
  @MethodSource("shops")
  void legacyRunsTheBacklogWhenDueWithAllItsTriesAndAReplayedJobAnew(Function<String, Shop> open) {
    Shop shop = open.apply(candidate);
    configure(
        shop,
        "{database: \"%s\", table: %s}".formatted(shop.database().url(), shop.failureTable()));
    History history = new History(shop.app(), /* movesRestartAttempts= */ true);
    turnout.start();
    history.dispatch(
        List.of(new Charge(2, "broken", 0), new Charge(1, "ok", 0), new Charge(3, "ok", 5)));
    shop.attemptOnce();
    assertThat(shop.app().journal()).hasSize(1);

    command("rollback", "orders").assertExit(0);
    workers.addAll(shop.work(legacy));

    Waits.forThat("the jobs have run")
        .until(() -> history.haveRunOut(history.all()) && shop.deadLetters() == 1);
    history.assertEachRanItsAttemptsAndNoneEarly();
    replayAndAwaitThreeMoreAttempts(shop.app());
  }

  @Test
  void laravelRunsAJobWhoseTriesTheCandidateHasUsedUpInItsTable() {
    Shop shop = LaravelShop.onDatabase(candidate);
    configure(shop, candidate + ".dead");
    turnout.start();
    shop.app().run("demo:charge", "1:ok");
    shop.database().execute("UPDATE jobs SET attempts = 5");

    command("rollback", "orders").assertExit(0);
    workers.addAll(shop.work(legacy));

    Waits.forThat("it has left the table")
        .until(() -> shop.database().column("SELECT id FROM jobs").isEmpty());
    assertThat(shop.app().journal()).hasSize(1);
  }

  @Test
  void replaysFromSymfonysFailureStream() {
    Shop shop = SymfonyShop.onRedis(candidate);
    String failed = candidate + ".failed";
    FrameworkApp app =
        shop.app()
            .with("SERIALIZER", "php")
            .with("FAILED_DSN", RedisServer.shared().url() + "/" + failed);
    configure(shop, failed);
    turnout.start();
    new History(app).dispatch(List.of(new Charge(2, "broken", 0)));
    command("rollback", "orders").assertExit(0);
    workers.add(app.with("QUEUE", legacy).startWorker(legacy, "--sleep=0.05"));
    Waits.forThat("it has failed").until(() -> RedisServer.shared().number("XLEN", failed) == 1);

    replayAndAwaitThreeMoreAttempts(app);

    Waits.forThat("it has failed again")
        .until(() -> RedisServer.shared().number("XLEN", failed) == 1);
  }

  private void replayAndAwaitThreeMoreAttempts(FrameworkApp app) {
    assertThat(command("dlq", "list", "orders", "--side", "legacy").assertExit(0).out())
        .contains("Exception");
    int runs = app.journal().size();
    command("dlq", "replay", "orders", "--side", "legacy", "--to", "legacy").assertExit(0);
    Waits.forThat("it has run again").until(() -> app.journal().size() == runs + 3);
  }

  private Command command(String... arguments) {
    return InProcess.turnout(turnout.folder(), arguments);
  }

  private void configure(Shop shop, String dlq) {
    String route =
        """
        %s
        source: %s.in
        legacy: {queue: %s, dlq: %s}
        candidate: %s
        key: orderId
        share: 50"""
            .formatted(shop.routeYaml(), candidate, legacy, dlq, candidate);
    turnout.configure("routes:\n  orders:\n" + route.indent(4));
  }

  @AfterEach
  void stopEverything() {
    workers.forEach(Server::kill);
    turnout.close();
  }
}
