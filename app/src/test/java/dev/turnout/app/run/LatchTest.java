package dev.turnout.app.run;

import static dev.turnout.testkit.TestRoute.between;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.store.Store;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A rollback that routers cannot learn of from the store that it was written to. */
class LatchTest {
  private final RedisServer redis = RedisServer.shared();
  private final BrokerFixture broker = ListFixture.plain(redis);
  @AutoClose private final TestRoute route = new TestRoute(broker);
  @AutoClose private final Turnout elsewhere = new Turnout();
  private final Turnout turnout = route.turnout;
  private final String yaml = route.yaml(50, 0);
  private final String key = route.candidate + ":turnout-latch";
  private final String user = "u" + UUID.randomUUID().toString().substring(0, 8);

  @Test
  void outlastsTheRoutesName() {
    turnout.configure(yaml);
    command(turnout, "rollback", "orders").assertExit(0);

    turnout.configure(yaml.replace("orders:", "sales:"));

    assertStartsRolledBack("sales");
  }

  @Test
  void outlastsTheStoresFile() throws IOException {
    turnout.configure(yaml);
    command(turnout, "rollback", "orders").assertExit(0);

    Files.delete(turnout.folder().resolve("turnout.db"));

    assertStartsRolledBack("orders");
  }

  @Test
  void isInTheBrokerWhenTheCommandReturnsAlthoughTheFileHasAMistake() {
    turnout.configure(yaml).start().awaitSplit(50, 0);
    turnout.configure(yaml + "shaer: 3\n");

    assertThat(command(turnout, "rollback", "orders").assertExit(0).err())
        .doesNotContain("Only the store");

    assertThat(redis.texts("MGET", key)).singleElement().asString().startsWith("held.");
  }

  @Test
  void holdsForARouterThatWasSuspendedMeanwhile() {
    turnout.configure(yaml).start().awaitSplit(50, 0);
    route.awaitIn(route.publish(100), route.legacy, route.candidate);
    turnout.router().signal("STOP");
    List<TestMessage> later;
    try {
      command(turnout, "rollback", "orders").assertExit(0);
      later = route.publish(2000);
    } finally {
      turnout.router().signal("CONT");
    }

    route.awaitIn(later, route.legacy, route.candidate);
    assertThat(turnout.metric("turnout_routed_total", "side=\"candidate\""))
        .isEqualTo(between(0, 50, route.deliveries.all().subList(0, 100)).size());
  }

  @Test
  void outlastsAResumeThatFailsOnALockedStore() throws SQLException {
    turnout.configure(yaml);
    command(turnout, "rollback", "orders").assertExit(0);

    try (Connection store =
            DriverManager.getConnection("jdbc:sqlite:" + turnout.folder().resolve("turnout.db"));
        Statement lock = store.createStatement()) {
      lock.execute("BEGIN IMMEDIATE");
      command(turnout, "resume", "orders").assertExit(4);
    }

    assertThat(redis.texts("MGET", key)).singleElement().asString().startsWith("held.");
  }

  @Test
  void statusAndFinishNameWhatARenamedCandidateStillHolds() {
    route.configure(100, 0).start();
    List<TestMessage> left = route.publish(3);
    Waits.forThat("they are routed").until(() -> broker.isDrained(route.source));
    try (Store store = new Store(ConfigFile.load(turnout.file()).store())) {
      Waits.forThat("the queue is noted")
          .until(() -> !new RolloutRepository(store).fedQueues("orders").queues().isEmpty());
    }
    assertThat(turnout.router().stop()).isZero();

    turnout.configure(route.yaml(0, 0).replace(route.candidate, route.candidate + "2")).start();

    String text = route.candidate + " still holds 3 messages";
    Waits.forThat("status says so").until(() -> command(turnout, "status").out().contains(text));
    assertThat(command(turnout, "finish", "orders", "--abandon").assertExit(4).out())
        .contains(text);
    route.awaitIn(left, route.candidate);
    command(turnout, "finish", "orders", "--abandon").assertExit(0);
  }

  @Test
  void reclaimsAlthoughTheStoreIsDownFromTheStart() {
    turnout.configure("store: postgresql://app@127.0.0.1:" + Ports.free() + "/gone\n" + yaml);
    leaveOnTheCandidate();
    redis.call("SET", key, "held.a");

    turnout.start();

    awaitReclaim();
  }

  private void leaveOnTheCandidate() {
    List<TestMessage> left = route.publish(1);
    broker.take(route.source);
    broker.publish(route.candidate, left);
  }

  private void awaitReclaim() {
    turnout
        .router()
        .awaitThat(
            "the backlog is reclaimed",
            () -> turnout.metric("turnout_routed_total", "reason=\"reclaimed\"") == 1);
  }

  private void assertStartsRolledBack(String name) {
    leaveOnTheCandidate();
    List<TestMessage> waiting = route.publish(100);
    turnout.start();
    awaitReclaim();
    route.awaitIn(waiting, route.legacy, route.candidate);
    assertThat(turnout.metric("turnout_routed_total", "side=\"candidate\"")).isZero();
    assertThat(route.deliveries.in(route.candidate)).isEmpty();
    Waits.forThat("the store has it again")
        .until(() -> command(turnout, "status").out().contains("as the broker records"));

    command(turnout, "resume", name).assertExit(0);
    turnout.awaitSplit(50, 0);
  }

  @Test
  void reachesARouterOfAnotherStoreAndSoDoesTheResume() {
    elsewhere.configure(yaml).launch();
    turnout.configure(yaml).start().awaitSplit(50, 0);
    elsewhere.router().awaitThat("it is ready", elsewhere::isReady);
    elsewhere.awaitSplit(50, 0);

    command(turnout, "rollback", "orders").assertExit(0);
    elsewhere.awaitSplit(0, 0);

    String held = redis.texts("MGET", key).get(0);
    redis.call("DEL", key);
    Waits.forThat("the routers restore the broker's copy")
        .until(() -> redis.number("EXISTS", key) == 1);
    assertThat(redis.texts("MGET", key)).containsExactly(held);
    // One resume must clear both rollbacks, whichever of them each store has.
    command(turnout, "rollback", "orders").assertExit(0);

    command(turnout, "resume", "orders").assertExit(0);
    turnout.awaitSplit(50, 0);
    elsewhere.awaitSplit(50, 0);
    assertThat(redis.texts("MGET", key).get(0)).startsWith("resumed.");
  }

  @Test
  void reachesARouterFromACopyOfItsFileAndReclaims() {
    turnout.configure(yaml).start().awaitSplit(50, 0);
    List<TestMessage> samples = route.publish(100);
    route.awaitIn(between(50, 100, samples), route.legacy);

    command(elsewhere.configure(yaml), "rollback", "orders").assertExit(0);

    turnout.awaitSplit(0, 0);
    route.awaitIn(samples, route.legacy);
  }

  @Test
  void holdsWithTheStoreOutOfReachAndWhenItComesBackBehind() {
    TestDatabase store = TestDatabase.Kind.POSTGRESQL.create();
    store.execute(
        "CREATE USER %s SUPERUSER PASSWORD '%s'".formatted(user, DatabaseServer.PASSWORD));
    String file = "store: \"" + store.url() + "\"\n" + yaml;
    elsewhere.configure(file);
    turnout.configure(file.replace("//app:", "//" + user + ":")).start().awaitSplit(50, 0);
    String before = store.column("SELECT note FROM notes WHERE name = 'state'").get(0);

    command(turnout, "rollback", "orders").assertExit(0);
    Waits.forThat("the router has stored its step")
        .until(() -> store.column("SELECT id FROM history WHERE cause = 'step'").size() >= 2);
    // What a standby has that was promoted before the rollback reached it.
    store.execute("UPDATE notes SET note = ? WHERE name = 'state'", before);
    awaitLatched();
    route.awaitIn(route.publish(100), route.legacy);
    assertThat(turnout.metric("turnout_routed_total", "side=\"candidate\"")).isZero();
    command(turnout, "resume", "orders").assertExit(0);
    turnout.awaitSplit(50, 0);

    store.execute("ALTER USER " + user + " NOLOGIN");
    store.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?", user);
    assertThat(command(turnout, "rollback", "orders").assertExit(0).err())
        .contains("Only the broker has the rollback");
    turnout.awaitSplit(0, 0);

    store.execute("ALTER USER " + user + " LOGIN");
    awaitLatched();
  }

  private void awaitLatched() {
    Waits.forThat("the store agrees with the broker")
        .until(
            () ->
                command(elsewhere, "status", "--json")
                    .json()
                    .at("/routes/orders/latched")
                    .asBoolean());
  }

  @Test
  void aLoginThatMayNotUseTheBrokersCopyRoutesAndIsTold() {
    redis.call("ACL", "SETUSER", user, "on", ">secret", "~*", "+@all", "-set", "-mget");
    String denied = yaml.replace("redis://", "redis://" + user + ":secret@");
    turnout.configure(denied).start().awaitSplit(50, 0);

    Command check = command(elsewhere.configure(denied), "check").assertExit(0);
    assertThat(check.out() + check.err()).contains("grant it ~" + key + " +mget +set");
    assertThat(command(elsewhere, "rollback", "orders").assertExit(4).err())
        .contains("may still be fed", "its routers may use another");

    assertThat(command(turnout, "rollback", "orders").assertExit(0).err())
        .contains("Only the store has the rollback");
    assertThat(turnout.metric("turnout_share_percent")).isZero();
    command(turnout, "resume", "orders").assertExit(0);
    turnout.awaitSplit(50, 0);
  }

  @Test
  void aResumeThatCannotLogInClearsNothing() {
    command(turnout.configure(yaml), "rollback", "orders").assertExit(0);

    turnout.configure(yaml.replace("redis://", "redis://" + user + ":wrong@"));

    assertThat(command(turnout, "resume", "orders").assertExit(4).err())
        .contains("Nothing is resumed");
    assertThat(command(turnout, "status", "--json").json().at("/routes/orders/latched").asBoolean())
        .isTrue();
  }

  private static Command command(Turnout where, String... arguments) {
    return InProcess.turnout(where.folder(), arguments);
  }
}
