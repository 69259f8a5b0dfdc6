package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Work.MINUTE;

import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says when a fault has shown. It knows which messages the fault touched, and nothing of the judge.
 * A fault has shown once the store or the tables hold any of these:
 *
 * <ul>
 *   <li>One pair of finished messages that the fault made differ, unless the file accepts some.
 *   <li>One violation of an invariant.
 *   <li>20 wrong messages on one side. Where b of that side's messages failed anyway, they must
 *       also be b/2 + 6 sqrt(b), in all or within a job type.
 * </ul>
 *
 * <p>A message is wrong when it has another result, or other numbers of effects or of visible rows;
 * amounts over 1% off in a real table; a dead letter; or over three times its duration. So is one
 * that fell back, one that will never finish and is 2 minutes overdue, and any that is 30 minutes
 * overdue.
 */
final class FaultOracle {
  private static final int ENOUGH = 20;
  private static final long OVERDUE = 2 * MINUTE;
  private static final long FAR_BEHIND = 30 * MINUTE;

  /** {@code type} is null for all of the side's messages. */
  private record Group(Side side, @Nullable JobType type) {}

  private static final class Tally {
    int wrong;
    int failedAnyway;

    boolean convinces() {
      return wrong >= ENOUGH && wrong >= failedAnyway / 2.0 + 6 * Math.sqrt(failedAnyway);
    }
  }

  private final Kind kind;
  private final boolean acceptsPairs;
  private final TimedQueue<Runnable> sightings = new TimedQueue<>();
  private final Map<Group, Tally> tallies = new HashMap<>();
  private boolean shown;
  private boolean met;

  FaultOracle(Kind kind) {
    this.kind = kind;
    acceptsPairs = !kind.abortLines.isEmpty();
  }

  /** Whether any message has been given to the faulty consumer. */
  boolean hasMetTheFault() {
    return met;
  }

  boolean hasShownBy(long now) {
    sightings.takeDue(now).forEach(Runnable::run);
    return shown;
  }

  void see(SimulatedDelivery delivery) {
    Work work = delivery.work();
    SimulatedDelivery.Sound sound = delivery.sound();
    met |= sound != null;
    if (shown || sound == null) {
      return;
    }
    if (work.misbooked && work.side == Side.CANDIDATE) {
      sightings.add(work.endedAt(), () -> shown = true);
    }
    long wrongAt = wrongAt(work, sound);
    if (wrongAt != Work.NEVER) {
      sightings.add(wrongAt, () -> count(work, 1, 0));
    } else if (work.result == AttemptResult.FAILED) {
      sightings.add(work.reportedAt(), () -> count(work, 0, 1));
    }
  }

  void seePair(SimulatedDelivery live, SimulatedDelivery copy) {
    if (shown || acceptsPairs || !(live.isWrong() || copy.isWrong())) {
      return;
    }
    Work one = live.work();
    Work other = copy.work();
    if (one.result != null
        && other.result != null
        && !visible(one.conduct()).equals(visible(other.conduct()))) {
      sightings.add(Math.max(one.reportedAt(), other.reportedAt()), () -> shown = true);
    }
  }

  private long wrongAt(Work work, SimulatedDelivery.Sound sound) {
    if (work.refused) {
      return work.order.routedAt();
    }
    if (work.result == null) {
      return sound.conduct().result() == null ? Work.NEVER : sound.reportedAt() + OVERDUE;
    }
    if (work.reportedAt() > sound.reportedAt() + FAR_BEHIND) {
      return sound.reportedAt() + FAR_BEHIND;
    }
    ComparableResult conduct = work.conduct();
    boolean wrong =
        !visible(conduct).countsLike(visible(sound.conduct()))
            || (kind.rows == Kind.Rows.IN_TABLES && !conduct.hasAmountsNear(sound.conduct()))
            || (work.deadLettered && !sound.deadLettered())
            || work.duration > 3 * sound.duration();
    return wrong ? work.reportedAt() : Work.NEVER;
  }

  private ComparableResult visible(ComparableResult conduct) {
    return kind.rows == Kind.Rows.REPORTED || kind.rows == Kind.Rows.IN_TABLES
        ? conduct
        : conduct.withoutRows();
  }

  private void count(Work work, int wrong, int failedAnyway) {
    for (Group group :
        new Group[] {new Group(work.side, null), new Group(work.side, work.order.type())}) {
      Tally tally = tallies.computeIfAbsent(group, added -> new Tally());
      tally.wrong += wrong;
      tally.failedAnyway += failedAnyway;
      shown |= tally.convinces();
    }
  }
}
