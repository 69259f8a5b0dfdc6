package dev.turnout.rollout.control;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.LoggedRoute;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.LatchMark;
import dev.turnout.rollout.state.Replicas;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.rollout.state.TargetSplit;
import dev.turnout.router.RouteDirective;
import dev.turnout.router.RouteStatus;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.tables.Heartbeat;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides one route's split and mode in this process, from the last known state and without I/O. It
 * lowers the share on its own, and raises it only to a step that the lease holder has stored.
 */
public final class RouteController {
  /**
   * What is known at one moment.
   *
   * @param cap the lowest share in any router's file
   * @param lastShare the share that keys were last split at
   */
  public record View(
      RouteConfig route, RolloutState state, Replicas replicas, Percent cap, Percent lastShare) {
    TargetSplit target() {
      return TargetSplit.of(route, state, cap);
    }

    /** Whether an ordered route has a new name or store, so any key may be on the candidate. */
    boolean keySidesUnknown() {
      return route.ordered()
          && route.topology().candidate() != null
          && state.step() == null
          && state.handover() == null;
    }

    boolean isRaising() {
      return target().share().isAbove(state.share());
    }

    boolean isLowering() {
      return lastShare.isAbove(target().share());
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(RouteController.class);

  final SuspensionGuard suspension = new SuspensionGuard(System::nanoTime);
  private final RouteVerticle verticle;
  private final StoreSession session;
  private final RolloutRepository repository;
  private @Nullable RolloutState stored;
  private Replicas replicas = Replicas.NONE;
  private @Nullable Latch unstoredLatch;
  private @Nullable Latch brokerLatch;
  private boolean brokerRead;
  private @Nullable RouteStatus waiting;
  private Percent localCap = Percent.ALL;
  private long editedAt = System.nanoTime();
  private boolean starting = true;
  private volatile View latest;

  public RouteController(
      RouteVerticle verticle, StoreSession session, RolloutRepository repository) {
    this.verticle = verticle;
    this.session = session;
    this.repository = repository;
    verticle.holdCandidateWhile(suspension::holdsCandidate);
    brokerRead = verticle.route().topology().candidate() == null;
    latest = new View(verticle.route(), RolloutState.NEW, replicas, Percent.NONE, Percent.NONE);
  }

  public RouteVerticle verticle() {
    return verticle;
  }

  public String name() {
    return verticle.route().name();
  }

  /** The time by the store's clock. */
  public Instant now() {
    return repository.now();
  }

  public boolean holdsLease() {
    return session.holds(name()) && hasStoredState();
  }

  /** The lease holder reclaims. Without the store any router may, unless that could break order. */
  boolean mayReclaim() {
    boolean cutOff =
        !session.isConnected() && (session.hasHeartbeat() || !session.isWorthWaitingFor());
    return holdsLease() || (cutOff && !standsBy());
  }

  /**
   * Whether this router may post a side's jobs to its endpoint. It lets go of the candidate's at
   * share 0, and takes none before it knows of any rollback.
   */
  public synchronized boolean mayDeliver(Side side) {
    View view = latest;
    // Two consumers of one queue would break the order that the router keeps.
    if (view.route().ordersByItself() && !(mayReclaim() && session.hasHeartbeat())) {
      return false;
    }
    return side != Side.CANDIDATE
        || (brokerRead && stored != null && !view.target().share().isNone());
  }

  private boolean standsBy() {
    return verticle.route().ordersByItself() && session.isAnotherHolding(name());
  }

  synchronized boolean hasStoredState() {
    return stored != null;
  }

  /**
   * @param readAt when the reading began, by {@link System#nanoTime}
   */
  public synchronized void onStoreRead(RolloutState state, Replicas others, long readAt) {
    if (readAt - editedAt > 0) {
      // Use the state only once the store lists this router, since a handover does not wait for an
      // unlisted one. A latch only lowers the share, so it applies either way.
      if (others.includes(session.router()) && session.hasHeartbeat()) {
        stored = state;
        replicas = others;
      } else if (stored != null && state.latch() != null) {
        stored = stored.withLatch(state.latch());
      }
    }
    updateRoute();
  }

  /**
   * Takes the broker's mark. Its latch applies, whatever the store says, until a mark clears it.
   *
   * @param held the latch that the mark holds, if any
   */
  synchronized void onBrokerRead(LatchMark mark, @Nullable Latch held) {
    if (held != null || mark.clears(brokerLatch)) {
      brokerLatch = held;
    }
    if (mark.clears(unstoredLatch)) {
      unstoredLatch = null;
    }
    waiting = brokerRead ? waiting : null;
    brokerRead = true;
    updateRoute();
  }

  /** Until the broker has said whether it holds a latch, the candidate gets nothing. */
  synchronized boolean waitsForBroker() {
    return !brokerRead;
  }

  synchronized void explainWait(RouteStatus why) {
    waiting = why;
    updateRoute();
  }

  /** The latch in the store, or on its way there. */
  synchronized @Nullable Latch ownLatch() {
    return stored != null && stored.latch() != null ? stored.latch() : unstoredLatch;
  }

  /** Stores a change that was computed from {@code seen}, unless the state has changed since. */
  StateChange apply(RolloutState seen, StateChange change) {
    return change.state().equals(seen)
        ? change
        : edit(state -> state.equals(seen) ? change : StateChange.to(state));
  }

  StateChange edit(Function<RolloutState, StateChange> editor) {
    StateChange made = repository.edit(name(), editor);
    made.entries()
        .forEach(entry -> LOG.info("Route {}: {}", new LoggedRoute(name()), entry.text()));
    synchronized (this) {
      stored = made.state();
      editedAt = System.nanoTime();
      updateRoute();
    }
    return made;
  }

  /** Rolls back on this router at once, even if the latch cannot be stored yet. */
  synchronized void latch(Latch latch) {
    unstoredLatch = latch;
    updateRoute();
  }

  synchronized boolean hasLatchToStore() {
    return unstoredLatch != null;
  }

  public void storeLatch() {
    Latch latch;
    synchronized (this) {
      latch = unstoredLatch;
    }
    if (latch != null) {
      edit(state -> Rules.latch(state, latch));
      synchronized (this) {
        unstoredLatch = null;
      }
    }
  }

  /** Ends a handover without the store. The heartbeat then caps all routers until it is stored. */
  synchronized void lowerLocally(Percent share) {
    localCap = share;
    updateRoute();
  }

  /** The view from which the route's current directive was computed. */
  public View view() {
    return latest;
  }

  private View buildView() {
    RouteConfig route = verticle.route();
    RolloutState state = requireNonNullElse(stored, RolloutState.NEW);
    Latch own = ownLatch();
    state = state.withLatch(own != null ? own : brokerLatch);
    Percent cap = ownShare().min(replicas.cap(session.router(), session.isStable(), state.share()));
    boolean anywhere = stored == null && route.ordered() && route.topology().candidate() != null;
    return new View(
        route, state, replicas, cap, (anywhere ? Percent.ALL : state.share()).min(localCap));
  }

  private Percent ownShare() {
    return verticle.route().split().share().min(localCap);
  }

  public synchronized void updateRoute() {
    suspension.tick();
    if (stored != null && !stored.share().isAbove(localCap)) {
      localCap = Percent.ALL;
    }
    View view = buildView();
    latest = view;
    TargetSplit target = view.target();
    Percent share = target.share().min(view.lastShare());
    if (stored == null) {
      share = Percent.NONE;
    } else if (!view.route().ordered() && !session.isConnected()) {
      share = share.min(verticle.directive().split().share());
    }
    RouteDirective.Mode mode = mode(view);
    starting &= mode == RouteDirective.Mode.WAIT;
    verticle.setDirective(
        new RouteDirective(
            view.route().split().withShare(share).withMirror(target.mirror()),
            mode,
            mode == RouteDirective.Mode.WAIT ? whyWaiting(view) : null,
            mode == RouteDirective.Mode.ROUTE ? null : view.state().pause()));
  }

  private @Nullable RouteStatus whyWaiting(View view) {
    if (!brokerRead || (stored != null && view.keySidesUnknown())) {
      return waiting;
    }
    return view.route().ordered() && !session.isWorthWaitingFor()
        ? new RouteStatus(
            RouteStatus.State.CONNECTING,
            "an ordered route needs the store to tell where its keys are, unless its share is 0")
        : null;
  }

  private RouteDirective.Mode mode(View view) {
    RouteConfig route = view.route();
    RolloutState state = view.state();
    if (standsBy()) {
      return RouteDirective.Mode.STAND_BY;
    }
    if (!brokerRead && !view.target().share().isNone()) {
      return RouteDirective.Mode.WAIT;
    }
    boolean aboutToRise =
        view.target().share().isAbove(view.lastShare()) && state.handover() == null;
    if (starting && session.isWorthWaitingFor() && (stored == null || aboutToRise)) {
      return RouteDirective.Mode.WAIT;
    }
    if (!route.ordered()) {
      return RouteDirective.Mode.ROUTE;
    }
    if (stored == null && !ownShare().isNone() && state.latch() == null) {
      return RouteDirective.Mode.WAIT;
    }
    if (stored != null && view.keySidesUnknown() && session.isConnected()) {
      return RouteDirective.Mode.WAIT;
    }
    if (view.isLowering()) {
      return RouteDirective.Mode.PAUSE_CANDIDATE;
    }
    return state.pause() != null && session.isConnected()
        ? RouteDirective.Mode.PAUSE
        : RouteDirective.Mode.ROUTE;
  }

  public synchronized Heartbeat heartbeat(@Nullable String otherProblem) {
    RouteDirective directive = verticle.directive();
    RouteStatus status = verticle.status();
    // The lease holder cannot see that this file moves keys, so report share 0 until files agree.
    boolean disagrees =
        status.state() != RouteStatus.State.STOPPED
            && session.isAnotherHolding(name())
            && Rules.changesKeySides(latest.route(), latest.state());
    return new Heartbeat(
        session.router(),
        name(),
        (disagrees ? Percent.NONE : ownShare()).value(),
        directive.split().share().value(),
        directive.split().mirror().value(),
        status.state().label(),
        status.problem() != null ? status.problem() : otherProblem,
        verticle.breakers(),
        verticle.isPausedFor(directive) ? directive.handover() : null);
  }
}
