package dev.turnout.comparator.evidence.summary;

import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.Measure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a side's result from a message's history, allowing for reclaims and resends. */
public final class ResultReader {
  /** The guard keeps no more retries of a message that has this many entries. */
  public static final int MOST_KEPT_ATTEMPTS = 64;

  private static final int DURATION = Measure.ALL.indexOf(Measure.DURATION_MS);

  private final NameTable names;
  private final OutputCounter outputs;
  private final int bucket;
  private final int reclaimed;
  private final int resent;
  private final float[] measures = new float[Measure.ALL.size()];

  public ResultReader(RouteConfig route, NameTable names) {
    this.names = names;
    outputs = new OutputCounter(route.effects());
    bucket = names.label(Reason.BUCKET.label());
    reclaimed = names.label(Reason.RECLAIMED.label());
    resent = names.label(Reason.RESENT.label());
  }

  /** Whether limits apply to this ledger entry. They do when its bucket chose the side. */
  public boolean judged(BlockEntry routed) {
    return routed.label() == bucket;
  }

  public boolean reclaimed(BlockEntry routed) {
    return routed.label() == reclaimed;
  }

  /**
   * @param run the message's history on that side, or the shadow's replay
   * @param deadIsFailed whether a dead letter outweighs a reported success
   */
  MessageResult read(MessageHistory history, Side side, SideHistory run, boolean deadIsFailed) {
    BlockEntry routed = run.routed();
    BlockEntry last = run.last();
    BlockEntry keyed = history.keyed();
    boolean failed = run.failed() || (run.dead() && (deadIsFailed || run.finalOutcome() == null));
    boolean judged = routed != null && judged(routed) && !moved(history, side);
    if (resends(history, side) > 0) {
      // A dead letter's later success must not wipe out its failure.
      failed |= run.everFailed();
      judged &= failed;
    }
    long routedAt = routed == null ? MessageResult.NEVER : routed.time();
    boolean finished = failed || run.finalOutcome() != null;
    return new MessageResult(
        side,
        routedAt,
        judged,
        finished,
        failed,
        last != null && last.has(BlockEntry.Text.ID),
        run.skipsAnAttempt() && owesEveryLine(history, run),
        last == null ? MessageResult.NEVER : last.time(),
        last == null ? routedAt : last.arrivedAt(),
        last == null ? "" : names.versionOf(last),
        run.namesakes(),
        names.of(history.jobType()),
        keyed == null ? 0 : keyed.hash(BlockEntry.Text.KEY),
        slowest(run),
        !finished || isPaired(history, side) ? List.of() : outputs.of(run, failed));
  }

  /**
   * Whether the run should have a line for every attempt. Not if some were made on the other live
   * side, were not copied to the shadow, or are too many for the guard to keep.
   */
  private static boolean owesEveryLine(MessageHistory history, SideHistory run) {
    return !(history.onSide(Side.LEGACY).isInvolved()
            && history.onSide(Side.CANDIDATE).isInvolved())
        && run.repeats() >= history.onSide(history.mirroredSide()).repeats()
        && history.entries().size() < MOST_KEPT_ATTEMPTS;
  }

  /** A paired shadow run has its effects and rows compared directly, so they are not counted. */
  private static boolean isPaired(MessageHistory history, Side side) {
    return side == Side.SHADOW && history.onSide(history.mirroredSide()).isInvolved();
  }

  @Nullable String takeProblem() {
    return outputs.takeProblem();
  }

  private float slowest(SideHistory onSide) {
    float slowest = Float.NaN;
    for (BlockEntry attempt : onSide.attempts()) {
      attempt.measures(measures);
      slowest = Float.isNaN(slowest) || measures[DURATION] > slowest ? measures[DURATION] : slowest;
    }
    return slowest;
  }

  /** Whether the message was moved to the other live side before it finished on this one. */
  public boolean moved(MessageHistory history, Side side) {
    SideHistory onSide = history.onSide(side);
    return onSide.routed() != null && onSide.finalOutcome() == null && left(history, side);
  }

  /** Whether both live sides ran the message. A failed run before a move does not count. */
  public boolean ranOnBoth(MessageHistory history) {
    return ran(history, Side.LEGACY) && ran(history, Side.CANDIDATE);
  }

  private boolean ran(MessageHistory history, Side side) {
    SideHistory onSide = history.onSide(side);
    return onSide.last() != null && (onSide.successes() > 0 || !left(history, side));
  }

  /** Whether the latest move went to the other side. Clocks differ, so only moves are compared. */
  private boolean left(MessageHistory history, Side side) {
    if (side == Side.SHADOW) {
      return false;
    }
    BlockEntry move = null;
    for (BlockEntry entry : history.entries()) {
      if (isMove(entry) && (move == null || entry.time() >= move.time())) {
        move = entry;
      }
    }
    return move != null && move.side() != side;
  }

  private boolean isMove(BlockEntry entry) {
    return entry.kind() == BlockEntry.Kind.ROUTED
        && entry.side() != Side.SHADOW
        && (entry.label() == reclaimed || entry.label() == resent);
  }

  /** How many times the message was sent to this side again from the dead letters. */
  public int resends(MessageHistory history, Side side) {
    SideHistory onSide = history.onSide(side);
    if (onSide.repeats() == 0) {
      return 0;
    }
    long all =
        history.entries().stream()
            .filter(e -> e.kind() == BlockEntry.Kind.ROUTED && e.side() == side)
            .skip(1)
            .filter(e -> e.label() == resent)
            .count();
    return (int) Math.min(all, onSide.repeats());
  }
}
