package dev.turnout.comparator.invariants;

import dev.turnout.comparator.invariants.InvariantSnapshot.Breach;
import dev.turnout.comparator.invariants.InvariantSnapshot.Cause;
import dev.turnout.comparator.invariants.InvariantSnapshot.Doubt;
import dev.turnout.comparator.invariants.InvariantSnapshot.Suspicion;
import dev.turnout.comparator.invariants.InvariantSnapshot.Violation;
import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.rows.InvariantViolations.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Decides for each key whether the candidate caused what changed between snapshots. Used once. */
final class ViolationAttribution {
  /**
   * The conditions under which this snapshot was taken.
   *
   * @param seenAt no earlier than the routing of any message that the query can have seen
   * @param knownSince the start of the evidence; a snapshot before it proves nothing
   * @param sampled whether the ledger has left messages out lately
   * @param steps when recent steps began
   */
  record Setting(
      long at,
      long seenAt,
      long knownSince,
      boolean sampled,
      Duration maturity,
      List<Long> steps) {}

  /** Closer snapshots count as one, since a replica or a commit can lag an outcome this long. */
  private static final long SPACING_MILLIS = 5_000;

  private static final int RESTING_SNAPSHOTS = 2;
  private static final int BUSY_SNAPSHOTS = 20;
  private static final int MAX_BREACHES = 1_000;

  private final InvariantSnapshot previous;
  private final Setting setting;
  private final Map<Long, Violation> keys = new HashMap<>();
  private final Map<Long, Breach> breachesByStep = new TreeMap<>();
  private long matched;
  private long strays;

  ViolationAttribution(InvariantSnapshot previous, Setting setting) {
    this.previous = previous;
    this.setting = setting;
    matched = previous.matched();
    strays = previous.strays();
  }

  void add(long key, Rows rows, KeyWork work) {
    Violation before = previous.of(key);
    boolean covered = previous.at() >= setting.knownSince() && key <= previous.ceiling();
    if (work.hadMessages()) {
      matched = before.equals(Violation.NONE) ? matched + 1 : Math.max(matched, 1);
    } else if (covered && before.equals(Violation.NONE) && !setting.sampled()) {
      strays++;
    }
    keys.put(key, next(before, rows, work, covered));
  }

  /** Keeps a vanished violation briefly: a job that rewrites its rows can hide it for a moment. */
  void addGone(long key, KeyWork work) {
    Violation before = previous.of(key);
    long goneAt = Objects.requireNonNullElse(before.goneAt(), setting.at());
    if (before.settled().count() > 0
        && !work.isResting()
        && setting.at() - goneAt < SPACING_MILLIS) {
      keys.put(key, new Violation(before.settled(), null, before.doubt(), goneAt));
    }
  }

  InvariantSnapshot result(long ceiling) {
    List<Breach> breaches = new ArrayList<>(previous.breaches());
    breaches.addAll(breachesByStep.values());
    List<Breach> latest =
        breaches.subList(Math.max(0, breaches.size() - MAX_BREACHES), breaches.size());
    return new InvariantSnapshot(setting.at(), ceiling, keys, latest, matched, strays);
  }

  private Violation next(Violation before, Rows rows, KeyWork work, boolean covered) {
    Rows settled = before.settled();
    if (rows.equals(settled) || rows.count() < settled.count()) {
      // A running job may have removed rows for a moment, and they must not look new on return.
      return new Violation(work.isResting() ? rows : settled, null, before.doubt());
    }
    boolean grown = rows.count() > settled.count();
    Suspicion open = before.suspicion();
    if (covered && open != null && grown == (open.cause() != Cause.CHANGED)) {
      return follow(before, open, rows, work);
    }
    Work suspect = work.suspect();
    if (suspect == null || !(grown || work.candidateWorkedRecently())) {
      Doubt doubt = unclaimed(work, covered);
      return new Violation(rows, null, doubt == null ? before.doubt() : doubt);
    }
    if (!covered) {
      return new Violation(rows, null, doubt(Cause.FIRST_LOOK));
    }
    Cause cause = Cause.CHANGED;
    if (grown) {
      cause = work.legacyWorkedRecently() ? Cause.SHARED : Cause.NEW;
    }
    Suspicion fresh =
        new Suspicion(
            cause,
            setting.seenAt(),
            Math.min(suspect.endedAt(), setting.seenAt()),
            suspect.messageId(),
            1,
            resting(work),
            setting.at());
    return new Violation(settled, fresh, before.doubt());
  }

  /** Why a change may be the candidate's although no work of the candidate explains it. */
  private @Nullable Doubt unclaimed(KeyWork work, boolean covered) {
    if (setting.sampled()) {
      return doubt(Cause.SAMPLED);
    } else if (!work.hadMessages()) {
      return doubt(Cause.STRAY);
    }
    // A report on a longer period may know of work that this snapshot does not.
    return covered ? null : doubt(Cause.FIRST_LOOK);
  }

  private Violation follow(Violation before, Suspicion open, Rows rows, KeyWork work) {
    if (setting.at() - open.countedAt() < SPACING_MILLIS) {
      return before;
    }
    Suspicion again =
        new Suspicion(
            open.cause(),
            open.seenAt(),
            open.workedAt(),
            open.messageId(),
            open.looks() + 1,
            open.restingLooks() + resting(work),
            setting.at());
    if (!isConfirmed(again, work)) {
      return new Violation(before.settled(), again, before.doubt());
    }
    if (again.cause() == Cause.NEW) {
      blame(again);
    }
    return new Violation(rows, null, new Doubt(again.cause(), again.seenAt()));
  }

  /** A key that is always busy is judged once the violation outlasts the jobs then in flight. */
  private boolean isConfirmed(Suspicion suspicion, KeyWork work) {
    return suspicion.restingLooks() >= RESTING_SNAPSHOTS
        || (suspicion.looks() >= BUSY_SNAPSHOTS
            && setting.at() - suspicion.seenAt() >= setting.maturity().toMillis()
            && work.finishedAllRoutedBy(suspicion.seenAt()));
  }

  private int resting(KeyWork work) {
    return work.isResting() && !setting.sampled() ? 1 : 0;
  }

  /** A breach extends to now only within its own step, so that it never aborts a later version. */
  private void blame(Suspicion suspicion) {
    long workedAt = suspicion.workedAt();
    long laterSteps = setting.steps().stream().filter(start -> start > workedAt).count();
    long to = laterSteps == 0 ? Math.max(workedAt, setting.at()) : workedAt;
    breachesByStep.merge(
        -laterSteps, new Breach(workedAt, to, 1, suspicion.messageId()), Breach::plus);
  }

  private Doubt doubt(Cause cause) {
    return new Doubt(cause, setting.seenAt());
  }
}
