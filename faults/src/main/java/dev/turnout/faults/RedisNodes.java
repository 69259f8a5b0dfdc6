package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.redis.RedisFixture;
import dev.turnout.testkit.redis.RedisGroup;
import dev.turnout.testkit.redis.RedisProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/**
 * A failover of Redis may undo anybody's last writes. Here it undoes only the routers', so every
 * message must still arrive exactly once.
 */
final class RedisNodes implements BrokerCluster {
  private final RedisGroup group;
  private final BrokerFixture fixture;

  RedisNodes(RedisGroup group, String layout) {
    this.group = group;
    fixture = RedisFixture.of(group, layout);
  }

  @Override
  public BrokerFixture fixture() {
    return fixture;
  }

  @Override
  public EnvelopeClient envelopes() {
    return fixture.envelopes();
  }

  @Override
  public Loss loseNode(RunEnvironment scene, boolean freeze, RandomGenerator dice) {
    if (dice.nextInt(4) == 0) {
      scene.note("losing the first server in the URL");
      scene.traffic.burst(scene.burst());
      return lose(group.firstListed(), freeze);
    }
    scene.note("losing the primary");
    // Or they would have moved the burst before replication is cut.
    scene.replicas.forEach(replica -> replica.pause(true));
    scene.traffic.publish(scene.queues.source, Origin.SOURCE, scene.burst());
    Duration lag = Duration.ofMillis(dice.nextInt(10, 500));
    CompletableFuture<Loss> lost = new CompletableFuture<>();
    CompletableFuture<Void> promoted =
        scene.traffic.between(
            () -> {
              group.cutReplication();
              scene.replicas.forEach(replica -> replica.pause(false));
              ProgressWaiter.pass(lag);
              lost.complete(lose(group.primary(), freeze));
              group.awaitFailover();
            });
    CompletableFuture.anyOf(lost, promoted).join();
    Loss loss = lost.join();
    return new Loss(
        loss.at(),
        () -> {
          promoted.join();
          loss.mend().run();
        });
  }

  private Loss lose(RedisProcess node, boolean freeze) {
    Runnable fail = freeze ? node::freeze : node::kill;
    Runnable revive = freeze ? node::thaw : node::restart;
    fail.run();
    return new Loss(
        Instant.now(),
        () -> {
          revive.run();
          group.awaitHealth();
        });
  }

  @Override
  public void close() {
    group.close();
  }
}
