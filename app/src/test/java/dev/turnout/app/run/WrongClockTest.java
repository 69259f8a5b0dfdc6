package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.store.Store;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Real processes, whose clocks libfaketime sets wrong. Each keeps its offset for life, since
 * libfaketime cannot move a JVM's wall clock without disturbing its timers.
 */
class WrongClockTest {
  private static final Duration NEAR = Duration.ofMinutes(20);

  private final TestRoute route = new TestRoute(ListFixture.plain(RedisServer.shared()));
  private final Turnout turnout =
      route
          .turnout
          .withEnvironment("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1")
          // Without this, every timed wait of a JVM returns at once.
          .withEnvironment("FAKETIME_DONT_FAKE_MONOTONIC", "0");

  @AfterEach
  void stop() {
    route.close();
  }

  @Test
  void onPostgresqlTheMachinesClockHasNoEffect() {
    String database = TestDatabase.Kind.POSTGRESQL.create().url();
    setClock("+1h");
    turnout.configure("store: \"" + database + "\"\n" + route.yaml(50, 0)).start();
    try (Store store = new Store(ConfigFile.load(turnout.file()).store())) {
      List<TestMessage> samples = route.publish(20);
      route.awaitIn(samples, route.legacy, route.candidate);
      Instant seen = store.now();
      Waits.forThat("the router says that its ledger is stored")
          .until(
              () ->
                  store
                      .heartbeats()
                      .ledgerStoredUntil("orders")
                      .filter(seen::isBefore)
                      .isPresent());
      assertThat(evidenceTimes(store)).hasSize(20);
      route.report("legacy", "success", samples);
      setClock("+2h");
      turnout.command("rollback", "orders").assertExit(0);
      turnout.command("resume", "orders").assertExit(0);

      List<Instant> times = new ArrayList<>(evidenceTimes(store));
      times.addAll(historyTimes(store));
      times.add(Instant.parse(turnout.command("status", "--json").json().get("at").asText()));
      times.add(
          Instant.parse(
              turnout.command("compare", "--since", "1m", "--json").json().get("from").asText()));
      assertThat(times).allSatisfy(time -> assertThat(time).isCloseTo(Instant.now(), within(NEAR)));
    }
  }

  @Test
  void onSqliteTimeGoesOnAfterARestartWithTheClockSetBack() {
    Instant ahead = Instant.now().plus(Duration.ofHours(1));
    setClock("+1h");
    route.configure(50, 0).start();
    try (Store store = new Store(ConfigFile.load(turnout.file()).store())) {
      routeTwenty(store);
      turnout.router().kill();
      setClock("+0");
      int before = historyTimes(store).size();
      turnout.command("rollback", "orders").assertExit(0);
      turnout.command("resume", "orders").assertExit(0);
      assertThat(historyTimes(store).stream().skip(before - 1).toList())
          .hasSizeGreaterThan(2)
          .isSorted();
      turnout.start();
      routeTwenty(store);

      assertThat(evidenceTimes(store)).isSorted().allMatch(ahead::isBefore);
      assertThat(historyTimes(store)).allMatch(ahead::isBefore);
    }
  }

  private void routeTwenty(Store store) {
    int expected = evidenceTimes(store).size() + 20;
    route.awaitIn(route.publish(20), route.legacy, route.candidate);
    Waits.forThat("the ledger is stored").until(() -> evidenceTimes(store).size() == expected);
  }

  private static List<Instant> evidenceTimes(Store store) {
    List<Instant> times = new ArrayList<>();
    EvidenceTable evidence = store.evidence();
    evidence.after("orders", 0).pages().stream()
        .flatMap(page -> evidence.read(page).stream())
        .forEach(block -> block.forEach(entry -> times.add(Instant.ofEpochMilli(entry.time()))));
    return times;
  }

  private static List<Instant> historyTimes(Store store) {
    return store.history().last("orders", 100).stream().map(HistoryEntry::at).toList();
  }

  /** For the processes that start from now on. */
  private void setClock(String offset) {
    turnout.withEnvironment("FAKETIME", offset);
  }
}
