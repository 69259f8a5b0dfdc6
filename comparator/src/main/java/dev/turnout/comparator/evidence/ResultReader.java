package dev.turnout.comparator.evidence;

import dev.turnout.comparator.join.Leg;
import dev.turnout.comparator.join.Names;
import dev.turnout.comparator.join.Trail;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.Entry;
import dev.turnout.store.Measure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a side's result from a message's history, allowing for reclaims and resends. */
public final class ResultReader {
  private static final int DURATION = Measure.ALL.indexOf(Measure.DURATION_MS);

  private final Names names;
  private final Outputs outputs;
  private final int bucket;
  private final int reclaimed;
  private final int resent;
  private final float[] measures = new float[Measure.ALL.size()];

  public ResultReader(RouteConfig route, Names names) {
    this.names = names;
    outputs = new Outputs(route.effects());
    bucket = names.label(Reason.BUCKET.label());
    reclaimed = names.label(Reason.RECLAIMED.label());
    resent = names.label(Reason.RESENT.label());
  }

  /** Whether limits apply to this ledger entry. They do when its bucket chose the side. */
  public boolean judged(Entry routed) {
    return routed.label() == bucket;
  }

  public boolean reclaimed(Entry routed) {
    return routed.label() == reclaimed;
  }

  /**
   * @param run the message's history on that side, or the shadow's replay
   * @param deadIsFailed whether a dead letter outweighs a reported success
   */
  MessageResult read(Trail trail, Side side, Leg run, boolean deadIsFailed) {
    Entry routed = run.routed();
    Entry last = run.last();
    Entry keyed = trail.keyed();
    boolean failed = run.failed() || (run.dead() && (deadIsFailed || run.finish() == null));
    boolean judged = routed != null && judged(routed) && !moved(trail, side);
    if (resends(trail, side) > 0) {
      // A dead letter's later success must not wipe out its failure.
      failed |= run.everFailed();
      judged &= failed;
    }
    long routedAt = routed == null ? MessageResult.NEVER : routed.time();
    boolean finished = failed || run.finish() != null;
    return new MessageResult(
        side,
        routedAt,
        judged,
        finished,
        failed,
        last != null && last.has(Entry.Text.ID),
        last == null ? MessageResult.NEVER : last.time(),
        last == null ? routedAt : last.arrivedAt(),
        last == null || last.version() == Names.NONE ? "" : names.of(last.version()),
        run.namesakes(),
        names.of(trail.jobType()),
        keyed == null ? 0 : keyed.hash(Entry.Text.KEY),
        slowest(run),
        !finished || isPaired(trail, side) ? List.of() : outputs.of(run, failed));
  }

  /** A paired shadow run has its effects and rows compared directly, so they are not counted. */
  private static boolean isPaired(Trail trail, Side side) {
    return side == Side.SHADOW && trail.leg(trail.mirroredSide()).isInvolved();
  }

  @Nullable String takeProblem() {
    return outputs.takeProblem();
  }

  private float slowest(Leg leg) {
    float slowest = Float.NaN;
    for (Entry attempt : leg.attempts()) {
      attempt.measures(measures);
      slowest = Float.isNaN(slowest) || measures[DURATION] > slowest ? measures[DURATION] : slowest;
    }
    return slowest;
  }

  /** Whether the message was moved to the other live side before it finished on this one. */
  public boolean moved(Trail trail, Side side) {
    Leg leg = trail.leg(side);
    return leg.routed() != null && leg.finish() == null && left(trail, side);
  }

  /** Whether both live sides ran the message. A failed run before a move does not count. */
  public boolean ranOnBoth(Trail trail) {
    return ran(trail, Side.LEGACY) && ran(trail, Side.CANDIDATE);
  }

  private boolean ran(Trail trail, Side side) {
    Leg leg = trail.leg(side);
    return leg.last() != null && (leg.successes() > 0 || !left(trail, side));
  }

  /** Whether the latest move went to the other side. Clocks differ, so only moves are compared. */
  private boolean left(Trail trail, Side side) {
    if (side == Side.SHADOW) {
      return false;
    }
    Entry move = null;
    for (Entry entry : trail.entries()) {
      if (isMove(entry) && (move == null || entry.time() >= move.time())) {
        move = entry;
      }
    }
    return move != null && move.side() != side;
  }

  private boolean isMove(Entry entry) {
    return entry.kind() == Entry.Kind.ROUTED
        && entry.side() != Side.SHADOW
        && (entry.label() == reclaimed || entry.label() == resent);
  }

  /** How many times the message was sent to this side again from the dead letters. */
  public int resends(Trail trail, Side side) {
    Leg leg = trail.leg(side);
    if (leg.repeats() == 0) {
      return 0;
    }
    long all =
        trail.entries().stream()
            .filter(e -> e.kind() == Entry.Kind.ROUTED && e.side() == side)
            .skip(1)
            .filter(e -> e.label() == resent)
            .count();
    return (int) Math.min(all, leg.repeats());
  }
}
