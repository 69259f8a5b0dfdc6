package dev.turnout.rollout.control;

import static dev.turnout.rollout.Given.percent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.Given;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.LatchMark;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.tables.HeartbeatTable;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What one router makes of the store's answers. */
class RouteControllerTest {
  private static final RolloutState AT_50 =
      RolloutState.NEW.withStep(
          new RolloutState.StoredStep(Given.START, percent(50), Percent.NONE, "r"));

  private final RouteConfig route = Given.route("share: 50");
  private final StoreSession session = new StoreSession();
  // It is never deployed, and nothing is stored.
  private final RouteVerticle verticle =
      new RouteVerticle(route, null, null, new SimpleMeterRegistry());
  private final RouteController controller = new RouteController(verticle, session, null);

  @Test
  void aRouterKilledBeforeTheStepDoesNotUndoItAtTheNextStart() {
    hear(AT_50, heard(session.router(), 50, 0), heard("killed", 0, 120));
    assertThat(session.isStable()).isFalse();
    assertThat(controller.view().target().share()).isEqualTo(percent(50));
    assertThat(verticle.directive().split().share()).isEqualTo(percent(50));
  }

  @Test
  void obeysALatchAlthoughItsHeartbeatCannotBeWritten() {
    hear(AT_50, heard(session.router(), 50, 0));
    assertThat(verticle.directive().split().share()).isEqualTo(percent(50));
    hear(
        AT_50.withLatch(new Latch(Given.START, Latch.ROLLBACK, "by command", List.of())),
        heard(session.router(), 50, 30));
    assertThat(verticle.directive().split().share()).isEqualTo(Percent.NONE);
  }

  @Test
  void takesOverALeaseAtItsStartButNotJustAfterAnOutage() {
    assertThat(session.mayTakeOver()).isTrue();
    session.onHeartbeat(Set.of());
    assertThat(session.mayTakeOver()).isTrue();

    StoreSession cutOff = new StoreSession();
    cutOff.failed();
    assertThat(cutOff.mayTakeOver()).isFalse();
    cutOff.onHeartbeat(Set.of());
    assertThat(cutOff.mayTakeOver()).isFalse();
  }

  @Test
  void withoutTheStoreOnlyTheLastHolderReclaimsAnOrderedRoute() {
    RouteVerticle ordered =
        new RouteVerticle(Given.route("ordered: true"), null, null, new SimpleMeterRegistry());
    RouteController ofOrdered = new RouteController(ordered, session, null);

    session.onHeartbeat(Set.of());
    assertThat(session.isConnected()).isFalse();
    assertThat(controller.mayReclaim()).isTrue();
    assertThat(ofOrdered.mayReclaim()).isFalse();

    session.onHeartbeat(Set.of(route.name()));
    assertThat(ofOrdered.mayReclaim()).isTrue();
  }

  @Test
  void aReplicaWithAnotherSaltHoldsAnOrderedRouteAtZero() {
    RouteConfig first = Given.route("share: 50, ordered: true");
    RolloutState step =
        Rules.reconcile(first, RolloutState.NEW, Percent.NONE, false, Given.START).state();
    verticle.reconfigure(first);
    hear(step, heard(session.router(), 50, 0));
    assertThat(controller.heartbeat(null).share()).isEqualByComparingTo("50");

    verticle.reconfigure(Given.route("share: 50, ordered: true, salt: other"));
    controller.updateRoute();

    assertThat(controller.heartbeat(null).share()).isZero();
  }

  private void hear(RolloutState state, HeartbeatTable.StoredHeartbeat... heard) {
    session.onHeartbeat(Set.of());
    session.read();
    controller.onBrokerRead(LatchMark.NONE, null);
    controller.onStoreRead(state, new Replicas(List.of(heard)), System.nanoTime() + 1);
  }

  private static HeartbeatTable.StoredHeartbeat heard(String router, int share, int silence) {
    return Given.heard(router, share, silence, silence);
  }
}
