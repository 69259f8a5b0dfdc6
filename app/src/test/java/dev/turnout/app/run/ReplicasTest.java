package dev.turnout.app.run;

import static dev.turnout.testkit.TestRoute.between;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Three routers on one Redis, with a PostgreSQL store of their own that can be stopped. */
class ReplicasTest {
  private final PostgresServer postgres = new PostgresServer(false);
  private final String store = "store: \"" + postgres.newDatabase().url() + "\"\n";
  private final TestRoute route = new TestRoute(ListFixture.plain(RedisServer.shared()));
  private final List<Turnout> routers =
      new ArrayList<>(List.of(new Turnout(), new Turnout(), new Turnout()));

  @AfterEach
  void stop() {
    routers.forEach(Turnout::close);
    postgres.close();
  }

  @Test
  void keepToTheLowestShareThroughAKilledLeaseHolderAndAStoppedStore() {
    routers.forEach(router -> configure(router, 50).launch());
    awaitAll(50);
    assertSplitAt(50);

    Turnout holder = holder();
    configure(holder, 10);
    awaitAll(10);
    holder.router().kill();
    routers.remove(holder);
    Turnout next = holder();
    assertSplitAt(10);
    configure(next, 80);
    awaitLog(next, "share 50 -> 80");
    assertSplitAt(10);
    routers.forEach(router -> configure(router, 70));
    awaitAll(70);

    postgres.stop();
    routers.forEach(router -> awaitLog(router, "cannot be written"));
    assertSplitAt(70);
    routers.forEach(router -> configure(router, 20));
    awaitAll(20);
    assertSplitAt(20);
    postgres.start();

    List<TestMessage> waiting = route.publish(300);
    route.awaitIn(between(20, 100, waiting), route.legacy);
    next.command("rollback", "orders").assertExit(0);
    awaitAll(0);
    route.awaitIn(waiting, route.legacy);
    assertThat(route.deliveries.duplicates(route.legacy, route.candidate)).isZero();
    assertThat(next.command("status", "--json").json().at("/routes/orders/routers")).hasSize(2);
  }

  private Turnout configure(Turnout router, int share) {
    return router.configure(store + route.yaml(share, 0));
  }

  private Turnout holder() {
    return Waits.forThat("one router holds the lease")
        .until(
            () ->
                routers.stream()
                    .filter(router -> router.metric("turnout_lease_held") == 1)
                    .toList(),
            holders -> holders.size() == 1)
        .get(0);
  }

  private void awaitAll(int share) {
    for (Turnout router : routers) {
      router.router().awaitThat("it is ready", router::isReady);
      router.awaitSplit(share, 0);
    }
  }

  private static void awaitLog(Turnout router, String text) {
    router.router().awaitThat("it logs " + text, () -> router.router().log().contains(text));
  }

  private void assertSplitAt(int share) {
    List<TestMessage> samples = route.publish(500);
    route.awaitIn(samples, route.legacy, route.candidate);
    assertThat(route.deliveries.absent(samples, route.candidate))
        .isEqualTo(between(share, 100, samples));
  }
}
