package dev.turnout.app.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real producers and workers, through the steps of docs/laravel.md and docs/symfony.md. */
class MigrationTest {
  private final String source = "orders-" + UUID.randomUUID().toString().substring(0, 8);
  private final String legacy = source + ".legacy";
  private final String candidate = source + ".candidate";
  private final Turnout turnout = new Turnout();
  private final List<Server> workers = new ArrayList<>();
  private Shop shop;
  private History history;

  static Stream<Named<Function<String, Shop>>> shops() {
    return Stream.of(
        Named.of("Laravel on Redis", LaravelShop::onRedis),
        Named.of("Laravel on a database", LaravelShop::onDatabase),
        Named.of("Laravel on Beanstalkd", LaravelShop::onBeanstalkd),
        Named.of("Symfony on AMQP", SymfonyShop::onAmqp),
        Named.of("Symfony on Redis", SymfonyShop::onRedis),
        Named.of("Symfony on Doctrine", SymfonyShop::onDoctrine));
  }

  @ParameterizedTest
  @MethodSource("shops")
  void eachJobEndsOnceAndTheReportHasTheTrueCounts(Function<String, Shop> open) {
    shop = open.apply(source);
    history = new History(shop.app(), shop.routeYaml().contains("beanstalk://"));

    putTheRouterIn();
    changeTheShare();
    assertThatTheReportIsTrue();
    takeTheRouterOut();

    history.assertEachRanItsAttemptsAndNoneEarly();
    assertThat(shop.deadLetters()).isEqualTo(history.all().stream().filter(Charge::fails).count());
  }

  private void putTheRouterIn() {
    configure(0);
    command("check", "--create").assertExit(0);
    // This starts the count of dead letters, which a delayed job could otherwise just precede.
    compare();
    List<Server> onBoth = work(legacy, source);
    history.dispatch(Charge.wave(100));
    turnout.start();
    stop(onBoth);
    work(legacy);
    work(candidate);
  }

  private void changeTheShare() {
    List<Charge> before = undelayed(history.dispatch(Charge.wave(200)));
    awaitRunOut(before);
    configure(50).awaitSplit(50, 0);
    List<Charge> after = history.dispatch(Charge.wave(300));
    awaitRunOut(history.all());

    assertThat(before)
        .isNotEmpty()
        .allSatisfy(charge -> assertThat(history.queuesOf(charge)).containsExactly(legacy));
    for (Charge charge : after) {
      boolean moves = new TestMessage(0, Integer.toString(charge.order())).bucket("orders") < 5000;
      assertThat(history.queuesOf(charge))
          .as("%s", charge)
          .containsExactly(moves ? candidate : legacy);
    }
  }

  private void assertThatTheReportIsTrue() {
    Map<String, Map<String, Integer>> truth =
        Map.of("legacy", history.countsOf(legacy), "candidate", history.countsOf(candidate));
    assertThat(truth.get("candidate").values()).allMatch(count -> count > 0);
    // The worker that still reads the source shares the failure table, and is legacy's too.
    int beside = history.countsOf(source).get("failed");
    // The ledger and the dead-letter readings reach the store a moment after the jobs end.
    Waits.forThat("the report has the true counts")
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              JsonNode sides = compare().at("/routes/orders/sides");
              truth.forEach(
                  (side, counts) ->
                      counts.forEach(
                          (name, count) ->
                              assertThat(sides.path(side).path(name).asInt(-1))
                                  .as(
                                      "%s of %s, which should be %s, in %s",
                                      name, side, counts, sides)
                                  .isBetween(
                                      count,
                                      count
                                          + (side.equals("legacy") && name.equals("dlq_arrivals")
                                              ? beside
                                              : 0))));
            });
  }

  private JsonNode compare() {
    Command compare = command("compare", "--json");
    if (!Set.of(0, 1, 3).contains(compare.exit())) {
      throw new IllegalStateException("compare gave no verdict: " + compare.err());
    }
    return compare.json();
  }

  /** In this JVM: starting another takes longer than the command. */
  private Command command(String... arguments) {
    return InProcess.turnout(turnout.folder(), arguments);
  }

  private void takeTheRouterOut() {
    configure(0).awaitSplit(0, 0);
    stop(workers);
    work(candidate, legacy, source);
    history.dispatch(
        List.of(
            new Charge(400, "flaky", 0), new Charge(401, "broken", 0), new Charge(402, "ok", 2)));
    assertThat(turnout.router().stop()).isZero();
    history.dispatch(List.of(new Charge(403, "flaky", 0)));
    awaitRunOut(history.all());
    stop(workers);
  }

  private Turnout configure(int share) {
    String route =
        """
        %s
        source: %s
        legacy: %s
        candidate: %s
        key: orderId
        share: %d"""
            .formatted(shop.routeYaml(), source, side(legacy), side(candidate), share);
    return turnout.configure("routes:\n  orders:\n" + route.indent(4));
  }

  private String side(String queue) {
    return "{queue: %s, outcomes: \"%s/*.jsonl\", dlq: {database: \"%s\", table: %s}}"
        .formatted(
            queue, shop.app().outcomeFolder(queue), shop.database().url(), shop.failureTable());
  }

  private List<Server> work(String... queues) {
    List<Server> started = shop.work(queues);
    workers.addAll(started);
    return started;
  }

  /** Each finishes its job first, as in a deployment. */
  private static void stop(List<Server> running) {
    running.forEach(worker -> worker.handle().destroy());
    running.forEach(Server::awaitExit);
  }

  private static List<Charge> undelayed(List<Charge> charges) {
    return charges.stream().filter(charge -> charge.delaySeconds() == 0).toList();
  }

  private void awaitRunOut(List<Charge> charges) {
    try {
      Waits.forThat("the jobs have run").until(() -> history.haveRunOut(charges));
    } catch (RuntimeException e) {
      List<Charge> waiting =
          charges.stream().filter(charge -> !history.haveRunOut(List.of(charge))).toList();
      List<String> logs = workers.stream().map(Server::log).toList();
      throw new AssertionError(waiting + " never ended:\n" + turnout.router().log() + logs, e);
    }
  }

  @AfterEach
  void stopEverything() {
    workers.forEach(Server::kill);
    turnout.close();
  }
}
