package dev.turnout.rollout;

import static dev.turnout.rollout.Given.percent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.Heartbeats;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What one router makes of the store's answers. */
class PilotTest {
  private static final State AT_50 =
      State.NEW.withStep(new State.Settled(Given.START, percent(50), Percent.NONE, "r"));

  private final RouteConfig route = Given.route("share: 50");
  private final Contact contact = new Contact();
  // It is never deployed, and nothing is stored.
  private final RouteVerticle verticle =
      new RouteVerticle(route, null, null, new SimpleMeterRegistry());
  private final Pilot pilot = new Pilot(verticle, contact, null);

  @Test
  void aRouterKilledBeforeTheStepDoesNotUndoItAtTheNextStart() {
    hear(AT_50, heard(contact.router(), 50, 0), heard("killed", 0, 120));
    assertThat(contact.isSettled()).isFalse();
    assertThat(pilot.view().target().share()).isEqualTo(percent(50));
    assertThat(verticle.course().split().share()).isEqualTo(percent(50));
  }

  @Test
  void obeysALatchAlthoughItsHeartbeatCannotBeWritten() {
    hear(AT_50, heard(contact.router(), 50, 0));
    assertThat(verticle.course().split().share()).isEqualTo(percent(50));
    hear(
        AT_50.withLatch(new Latch(Given.START, Latch.ROLLBACK, "by command", List.of())),
        heard(contact.router(), 50, 30));
    assertThat(verticle.course().split().share()).isEqualTo(Percent.NONE);
  }

  @Test
  void takesOverALeaseAtItsStartButNotJustAfterAnOutage() {
    assertThat(contact.mayTakeOver()).isTrue();
    contact.beaten(Set.of());
    assertThat(contact.mayTakeOver()).isTrue();

    Contact cutOff = new Contact();
    cutOff.failed();
    assertThat(cutOff.mayTakeOver()).isFalse();
    cutOff.beaten(Set.of());
    assertThat(cutOff.mayTakeOver()).isFalse();
  }

  @Test
  void withoutTheStoreOnlyTheLastHolderReclaimsAnOrderedRoute() {
    RouteVerticle ordered =
        new RouteVerticle(Given.route("ordered: true"), null, null, new SimpleMeterRegistry());
    Pilot ofOrdered = new Pilot(ordered, contact, null);

    contact.beaten(Set.of());
    assertThat(contact.isInTouch()).isFalse();
    assertThat(pilot.mayReclaim()).isTrue();
    assertThat(ofOrdered.mayReclaim()).isFalse();

    contact.beaten(Set.of(route.name()));
    assertThat(ofOrdered.mayReclaim()).isTrue();
  }

  @Test
  void aReplicaWithAnotherSaltHoldsAnOrderedRouteAtZero() {
    RouteConfig first = Given.route("share: 50, ordered: true");
    State step = Rules.settle(first, State.NEW, Percent.NONE, false, Given.START).state();
    verticle.reconfigure(first);
    hear(step, heard(contact.router(), 50, 0));
    assertThat(pilot.heartbeat(null).share()).isEqualByComparingTo("50");

    verticle.reconfigure(Given.route("share: 50, ordered: true, salt: other"));
    pilot.steer();

    assertThat(pilot.heartbeat(null).share()).isZero();
  }

  private void hear(State state, Heartbeats.Heard... heard) {
    contact.beaten(Set.of());
    contact.read();
    pilot.heardBroker(Mark.NONE, null);
    pilot.heard(state, new Replicas(List.of(heard)), System.nanoTime() + 1);
  }

  private static Heartbeats.Heard heard(String router, int share, int silence) {
    return Given.heard(router, share, silence, silence);
  }
}
