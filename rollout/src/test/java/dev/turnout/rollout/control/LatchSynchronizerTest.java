package dev.turnout.rollout.control;

import static dev.turnout.rollout.Given.after;
import static dev.turnout.rollout.Given.percent;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.PlainMessage;
import dev.turnout.rollout.Given;
import dev.turnout.rollout.commands.Rollback;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.rollout.state.Actor;
import dev.turnout.rollout.state.BrokerLatchCopy;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.router.RouteDirective;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.Store;
import dev.turnout.testkit.Scratch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One router's dealings with both copies of the latch, a reading at a time. */
class LatchSynchronizerTest {
  private static final RolloutState AT_50 =
      RolloutState.NEW.withStep(
          new RolloutState.StoredStep(Given.START, percent(50), Percent.NONE, "r"));

  private final Config config =
      ConfigFile.load(
          Scratch.folder("latch").resolve("turnout.yaml"),
          "routes: {orders: {broker: 'sqlite:jobs.db', table: jobs, source: a, legacy: b, candidate: c, key: id, share: 50}}"
              .getBytes(UTF_8),
          Map.of(),
          ConfigFile.installedBrokers());
  private final RouteConfig route = config.routes().get("orders");
  @AutoClose private final Store store = new Store(config.store());
  @AutoClose private final Broker broker = route.broker().open();
  private final RolloutRepository repository = new RolloutRepository(store);
  private final BrokerLatchCopy copy = BrokerLatchCopy.of(route, broker);
  private final StoreSession session = new StoreSession();
  private final RouteVerticle verticle =
      new RouteVerticle(route, null, null, new SimpleMeterRegistry());
  private final RouteController controller = new RouteController(verticle, session, repository);
  private Runnable afterReading = () -> {};
  private final LatchSynchronizer keeper =
      new LatchSynchronizer(
          controller,
          session,
          broker,
          new BrokerLatchCopy(copy.candidate(), new Watched()),
          () -> config);

  private final class Watched implements LatchSlot {
    @Override
    public String read() {
      String text = copy.slot().read();
      afterReading.run();
      afterReading = () -> {};
      return text;
    }

    @Override
    public void write(String text) {
      copy.slot().write(text);
    }

    @Override
    public void check() {}
  }

  @BeforeEach
  void routeAtFifty() {
    broker.create(route.topology().source());
    repository.edit("orders", state -> StateChange.to(AT_50));
    readStore();
  }

  @Test
  void aStartingRouterWaitsForTheBrokerToAnswer() {
    afterReading =
        () -> {
          throw new BrokerException("It is down.");
        };
    keeper.run();
    assertThat(verticle.directive().mode()).isEqualTo(RouteDirective.Mode.WAIT);
    assertThat(verticle.directive().waiting().problem()).isEqualTo("It is down.");

    afterReading = () -> {};
    keeper.run();
    assertThat(verticle.directive().mode()).isEqualTo(RouteDirective.Mode.ROUTE);
  }

  @Test
  void onlyAMissingPermissionLetsAStartingRouterGoByTheStore() {
    afterReading =
        () -> {
          throw BrokerException.needsOperator("The password is wrong.", null);
        };
    keeper.run();
    assertThat(verticle.directive().mode()).isEqualTo(RouteDirective.Mode.WAIT);

    afterReading =
        () -> {
          throw BrokerException.denied("Grant it.", null);
        };
    keeper.run();
    assertThat(verticle.directive().mode()).isEqualTo(RouteDirective.Mode.ROUTE);
  }

  @Test
  void aStoreThatForgetsNeverRaisesTheShare() {
    rollBack();
    readBoth();

    repository.edit("orders", state -> StateChange.to(AT_50));
    readStore();

    assertThat(share()).isEqualTo(Percent.NONE);
    assertThat(keeper.isDue()).isTrue();
    keeper.run();
    assertThat(repository.state("orders").latch().text()).isEqualTo("rolled back by hand");
  }

  @Test
  void aResumeHoldsAgainstARouterThatStillRemembersTheLatch() {
    rollBack();
    readBoth();

    resume();
    keeper.run();
    keeper.run();

    assertResumed();
  }

  @Test
  void aResumeHoldsAgainstAReadingFromJustBeforeIt() {
    rollBack();
    afterReading = this::resume;

    keeper.run();
    readBoth();

    assertResumed();
  }

  @Test
  void aResumeHoldsAgainstAStoreThatMissedIt() {
    rollBack();
    RolloutState latched = repository.state("orders");
    resume();

    repository.edit("orders", state -> StateChange.to(latched));
    readBoth();

    assertResumed();
  }

  @Test
  void anEarlierResumeDoesNotClearARollbackThatReachedOnlyTheStore() {
    rollBack();
    readBoth();
    copy.write(copy.read().resuming(null));
    afterReading =
        () ->
            repository.edit(
                "orders",
                state ->
                    Rules.rollback(state, new Latch(after(1), Latch.ROLLBACK, "again", List.of())));

    keeper.run();
    readBoth();
    readBoth();

    assertThat(share()).isEqualTo(Percent.NONE);
    assertThat(copy.read().held()).isTrue();
  }

  @Test
  void anAbortReachesTheBrokerBeforeTheStore() {
    controller.latch(new Latch(after(1), Latch.ABORT, "by the guard", List.of()));

    keeper.run();

    assertThat(copy.read().held()).isTrue();
  }

  @Test
  void aRollbackDoubtsARouterThatDoesNotFollow() {
    try (Rollback rollback = new Rollback(store, config, route)) {
      rollback.make(new Actor("by hand", ""));
      store
          .heartbeats()
          .beat(List.of(Given.heard("deaf", 50, 0, 0).beat()), Duration.ofMinutes(1), () -> true);

      assertThat(rollback.awaitRouters(Duration.ZERO, time -> {})).contains("A router still gives");
    }
  }

  @Test
  void aRollbackDoubtsAQueueThatKeepsGrowing() {
    try (Rollback rollback = new Rollback(store, config, route);
        Sink candidate = broker.liveSink(copy.candidate())) {
      rollback.make(new Actor("by hand", ""));

      assertThat(
              rollback.awaitRouters(
                  Duration.ZERO, time -> candidate.send(List.of(PlainMessage.of("{}"))).join()))
          .contains("The queue c keeps growing");
    }
  }

  private void rollBack() {
    try (Rollback rollback = new Rollback(store, config, route)) {
      rollback.make(new Actor("by hand", ""));
    }
  }

  private void resume() {
    assertThat(new RouteControls(store).resume(route, new Actor("by hand", "")).changed()).isTrue();
  }

  private void assertResumed() {
    readStore();
    assertThat(copy.read().held()).isFalse();
    assertThat(repository.state("orders").latch()).isNull();
    assertThat(controller.view().target().share()).isEqualTo(percent(50));
  }

  private Percent share() {
    return verticle.directive().split().share();
  }

  private void readBoth() {
    readStore();
    keeper.run();
  }

  private void readStore() {
    session.onHeartbeat(Set.of());
    session.read();
    controller.onStoreRead(
        repository.state("orders"),
        new Replicas(List.of(Given.heard(session.router(), 50, 0, 0))),
        System.nanoTime() + 1);
  }
}
