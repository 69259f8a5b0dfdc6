package dev.turnout.rollout.alerts;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.Status;
import dev.turnout.rollout.control.RouteContext;
import dev.turnout.router.RouteStatus;
import dev.turnout.store.tables.CountTable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the source's depth and age for {@link Status}, and alerts once each time that messages
 * wait there too long. Only the lease holder checks, and it stores only changes.
 */
public final class SourceWatch {
  public static final String WAITING = "work waits in the source";

  private static final Logger LOG = LoggerFactory.getLogger(SourceWatch.class);
  private static final String EVENT = "source_waiting";
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  /** Valid for as long as that router runs, unless a new lease holder replaces it. */
  public record Note(String router, Status.Queue source, boolean overdue) {}

  private final RouteContext context;
  private final SourceWaitTracker wait = new SourceWaitTracker();
  private final Stopwatch sinceCheck = new Stopwatch();
  private volatile @Nullable Note stored;
  private boolean raised;

  public SourceWatch(RouteContext context) {
    this.context = context;
  }

  public boolean isDue() {
    if (!context.controller().holdsLease()) {
      // The next lease holder replaces the note.
      stored = null;
      return false;
    }
    Duration quarter = context.route().alerts().sourceAge().dividedBy(4);
    return !sinceCheck.isUnder(Collections.min(List.of(quarter, LONGEST_PAUSE)));
  }

  public void run() {
    sinceCheck.start();
    RouteConfig route = context.route();
    Note note = measure(route);
    if (note.overdue() && !raised) {
      String text =
          "%s %s: %s. `turnout status` says why"
              .formatted(WAITING, note.source().name(), note.source().words());
      context.alert(EVENT, text);
    }
    raised = note.overdue();
    if (!note.equals(stored)) {
      context.repository().saveSource(route.name(), note);
      stored = note;
    }
  }

  private Note measure(RouteConfig route) {
    QueueRef source = route.topology().source();
    QueueState state = probe(source);
    // Messages that a router holds but cannot send are waiting too, though not counted as ready.
    boolean holding = context.controller().verticle().status().state() == RouteStatus.State.HOLDING;
    long waiting = Math.max(requireNonNullElse(state.ready(), 0L), holding ? 1 : 0);
    Duration seen = Duration.ZERO;
    if (waiting > 0) {
      CountTable.Totals totals = context.store().counts().of(route.name());
      long routed = totals.routed(Side.LEGACY) + totals.routed(Side.CANDIDATE);
      seen = wait.after(context.controller().now(), waiting, routed);
    } else if (state.ready() != null) {
      wait.forget();
    }
    // Use the broker's age only if messages were seen waiting: producers can set old timestamps.
    Duration age =
        seen.isZero()
            ? seen
            : Collections.max(List.of(seen, requireNonNullElse(state.age(), seen)));
    boolean known = state.ready() != null;
    boolean overdue = age.compareTo(route.alerts().sourceAge()) > 0;
    return new Note(
        context.session().router(),
        new Status.Queue(source.name(), state.ready(), known ? age.toSeconds() : null),
        overdue || (raised && !known));
  }

  private QueueState probe(QueueRef source) {
    try {
      return context.broker().probe(source);
    } catch (BrokerException e) {
      LOG.debug("Route {}: the source cannot be read", new LoggedRoute(context.route().name()), e);
      return new QueueState(null, null, null, null, null);
    }
  }
}
