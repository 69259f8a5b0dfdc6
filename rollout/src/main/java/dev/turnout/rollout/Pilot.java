package dev.turnout.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.router.Course;
import dev.turnout.router.RouteStatus;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.Heartbeat;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides one route's split and mode in this process, from the last known state and without I/O. It
 * lowers the share on its own, and raises it only to a step that the lease holder has stored.
 */
final class Pilot {
  /**
   * What is known at one moment.
   *
   * @param cap the lowest share in any router's file
   * @param standing the share that keys were last split at
   */
  record View(RouteConfig route, State state, Replicas replicas, Percent cap, Percent standing) {
    Target target() {
      return Target.of(route, state, cap);
    }

    /** Whether an ordered route has a new name or store, so any key may be on the candidate. */
    boolean knowsNoKeys() {
      return route.ordered()
          && route.topology().candidate() != null
          && state.step() == null
          && state.handover() == null;
    }

    boolean isLowering() {
      return standing.isAbove(target().share());
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Pilot.class);

  private final RouteVerticle verticle;
  private final Contact contact;
  private final Notebook notebook;
  private @Nullable State stored;
  private Replicas replicas = Replicas.NONE;
  private @Nullable Latch unstored;
  private @Nullable Latch inBroker;
  private boolean brokerHeard;
  private @Nullable RouteStatus waiting;
  private Percent loweredAlone = Percent.ALL;
  private long editedAt = System.nanoTime();
  private boolean starting = true;
  private volatile View latest;

  Pilot(RouteVerticle verticle, Contact contact, Notebook notebook) {
    this.verticle = verticle;
    this.contact = contact;
    this.notebook = notebook;
    brokerHeard = verticle.route().topology().candidate() == null;
    latest = new View(verticle.route(), State.NEW, replicas, Percent.NONE, Percent.NONE);
  }

  RouteVerticle verticle() {
    return verticle;
  }

  String name() {
    return verticle.route().name();
  }

  /** The time by the store's clock. */
  Instant now() {
    return notebook.now();
  }

  boolean leads() {
    return contact.holds(name()) && isInformed();
  }

  /** The lease holder reclaims. Without the store any router may, unless that could break order. */
  boolean mayReclaim() {
    boolean cutOff = !contact.isInTouch() && (contact.hasBeaten() || !contact.isWorthWaitingFor());
    return leads() || (cutOff && !standsBy());
  }

  private boolean standsBy() {
    return verticle.route().ordersByItself() && contact.isAnotherHolding(name());
  }

  synchronized boolean isInformed() {
    return stored != null;
  }

  /**
   * @param readAt when the reading began, by {@link System#nanoTime}
   */
  synchronized void heard(State state, Replicas others, long readAt) {
    if (readAt - editedAt > 0) {
      // Use the state only once the store lists this router, since a handover does not wait for an
      // unlisted one. A latch only lowers the share, so it applies either way.
      if (others.includes(contact.router()) && contact.hasBeaten()) {
        stored = state;
        replicas = others;
      } else if (stored != null && state.latch() != null) {
        stored = stored.withLatch(state.latch());
      }
    }
    steer();
  }

  /**
   * Takes the broker's mark. Its latch applies, whatever the store says, until a mark clears it.
   *
   * @param held the latch that the mark holds, if any
   */
  synchronized void heardBroker(Mark mark, @Nullable Latch held) {
    if (held != null || mark.clears(inBroker)) {
      inBroker = held;
    }
    if (mark.clears(unstored)) {
      unstored = null;
    }
    waiting = brokerHeard ? waiting : null;
    brokerHeard = true;
    steer();
  }

  /** Until the broker has said whether it holds a latch, the candidate gets nothing. */
  synchronized boolean waitsForBroker() {
    return !brokerHeard;
  }

  synchronized void explainWait(RouteStatus why) {
    waiting = why;
    steer();
  }

  /** The latch in the store, or on its way there. */
  synchronized @Nullable Latch ownLatch() {
    return stored != null && stored.latch() != null ? stored.latch() : unstored;
  }

  /** Stores a change that was computed from {@code seen}, unless the state has changed since. */
  Move apply(State seen, Move move) {
    return move.state().equals(seen)
        ? move
        : edit(state -> state.equals(seen) ? move : Move.to(state));
  }

  Move edit(Function<State, Move> editor) {
    Move made = notebook.edit(name(), editor);
    made.entries().forEach(entry -> LOG.info("Route {}: {}", name(), entry.text()));
    synchronized (this) {
      stored = made.state();
      editedAt = System.nanoTime();
      steer();
    }
    return made;
  }

  /** Rolls back on this router at once, even if the latch cannot be stored yet. */
  synchronized void latch(Latch latch) {
    unstored = latch;
    steer();
  }

  synchronized boolean hasLatchToStore() {
    return unstored != null;
  }

  void storeLatch() {
    Latch latch;
    synchronized (this) {
      latch = unstored;
    }
    if (latch != null) {
      edit(state -> Rules.latch(state, latch));
      synchronized (this) {
        unstored = null;
      }
    }
  }

  /** Ends a handover without the store. The heartbeat then caps all routers until it is stored. */
  synchronized void lowerAlone(Percent share) {
    loweredAlone = share;
    steer();
  }

  /** The view from which the route's current directive was computed. */
  View view() {
    return latest;
  }

  private View look() {
    RouteConfig route = verticle.route();
    State state = requireNonNullElse(stored, State.NEW);
    Latch own = ownLatch();
    state = state.withLatch(own != null ? own : inBroker);
    Percent cap =
        ownShare().min(replicas.cap(contact.router(), contact.isSettled(), state.share()));
    boolean anywhere = stored == null && route.ordered() && route.topology().candidate() != null;
    return new View(
        route, state, replicas, cap, (anywhere ? Percent.ALL : state.share()).min(loweredAlone));
  }

  private Percent ownShare() {
    return verticle.route().split().share().min(loweredAlone);
  }

  synchronized void steer() {
    if (stored != null && !stored.share().isAbove(loweredAlone)) {
      loweredAlone = Percent.ALL;
    }
    View view = look();
    latest = view;
    Target target = view.target();
    Percent share = target.share().min(view.standing());
    if (stored == null) {
      share = Percent.NONE;
    } else if (!view.route().ordered() && !contact.isInTouch()) {
      share = share.min(verticle.course().split().share());
    }
    Course.Mode mode = mode(view);
    starting &= mode == Course.Mode.WAIT;
    verticle.steer(
        new Course(
            view.route().split().withShare(share).withMirror(target.mirror()),
            mode,
            mode == Course.Mode.WAIT ? whyWaiting(view) : null,
            mode == Course.Mode.ROUTE ? null : view.state().pause()));
  }

  private @Nullable RouteStatus whyWaiting(View view) {
    if (!brokerHeard || (stored != null && view.knowsNoKeys())) {
      return waiting;
    }
    return view.route().ordered() && !contact.isWorthWaitingFor()
        ? new RouteStatus(
            RouteStatus.State.CONNECTING,
            "an ordered route needs the store to tell where its keys are, unless its share is 0")
        : null;
  }

  private Course.Mode mode(View view) {
    RouteConfig route = view.route();
    State state = view.state();
    if (standsBy()) {
      return Course.Mode.STAND_BY;
    }
    if (!brokerHeard && !view.target().share().isNone()) {
      return Course.Mode.WAIT;
    }
    boolean aboutToRise =
        view.target().share().isAbove(view.standing()) && state.handover() == null;
    if (starting && contact.isWorthWaitingFor() && (stored == null || aboutToRise)) {
      return Course.Mode.WAIT;
    }
    if (!route.ordered()) {
      return Course.Mode.ROUTE;
    }
    if (stored == null && !ownShare().isNone() && state.latch() == null) {
      return Course.Mode.WAIT;
    }
    if (stored != null && view.knowsNoKeys() && contact.isInTouch()) {
      return Course.Mode.WAIT;
    }
    if (view.isLowering()) {
      return Course.Mode.PAUSE_CANDIDATE;
    }
    return state.pause() != null && contact.isInTouch() ? Course.Mode.PAUSE : Course.Mode.ROUTE;
  }

  synchronized Heartbeat heartbeat(@Nullable String fileProblem) {
    Course course = verticle.course();
    RouteStatus status = verticle.status();
    // The lease holder cannot see that this file moves keys, so report share 0 until files agree.
    boolean disagrees =
        status.state() != RouteStatus.State.STOPPED
            && contact.isAnotherHolding(name())
            && Rules.reshuffles(latest.route(), latest.state());
    return new Heartbeat(
        contact.router(),
        name(),
        (disagrees ? Percent.NONE : ownShare()).value(),
        course.split().share().value(),
        course.split().mirror().value(),
        status.state().label(),
        status.problem() != null ? status.problem() : fileProblem,
        verticle.breakers(),
        verticle.restsOn(course) ? course.handover() : null);
  }
}
