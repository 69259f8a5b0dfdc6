package dev.turnout.worker;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.capture.NotComparable;
import dev.turnout.common.Backoff;
import dev.turnout.common.Stopwatch;
import dev.turnout.worker.database.JobTransaction;
import dev.turnout.worker.database.ShadowLocks;
import dev.turnout.worker.database.TurnTaking;
import dev.turnout.worker.scheduling.ClaimedJob;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Optional;

/**
 * One shadow attempt's time under locks: its rewind, and how it ends if it meets other sessions'
 * locks or holds its own for too long. Its timeouts call it from another thread.
 */
final class ShadowTurn {
  /** A shadow gives way to other sessions' locks for about a minute. */
  private static final Backoff GIVING_WAY =
      new Backoff(Duration.ofMillis(5), Duration.ofMillis(500), 1);

  private static final int MOST_REPEATS = 250;

  /** Each of these held up live jobs. The later ones are for a JVM that was only busy. */
  private static final int MOST_LOCK_TIMEOUTS = 4;

  private final ShadowLocks locks;
  private final ClaimedJob claimed;
  private final AttemptCapture capture;
  private final RetryRule retries;
  private final Stopwatch sinceLocking = new Stopwatch();
  private volatile long classesBeforeLocking;
  private volatile boolean rewinding;
  private volatile Runnable conflicted = () -> {};

  ShadowTurn(ShadowLocks locks, ClaimedJob claimed, AttemptCapture capture, RetryRule retries) {
    this.locks = locks;
    this.claimed = claimed;
    this.capture = capture;
    this.retries = retries;
  }

  /** Call just before the first lock. Returns how long it may be held. */
  Duration beginLocking() {
    classesBeforeLocking = ShadowLocks.loadedClasses();
    sinceLocking.start();
    return locks.limit();
  }

  /** False if the message is not comparable, and so its handler need not run. */
  boolean rewind(JobAttempt attempt) throws SQLException, InterruptedException {
    rewinding = true;
    JobTransaction transaction = attempt.transaction();
    boolean rewound =
        capture.prepare(
            transaction,
            requireNonNullElse(claimed.job.id(), ""),
            claimed.attempt() - claimed.excused());
    if (rewound) {
      TurnTaking.Turn turn = locks.awaitTurn();
      conflicted = turn.conflicted();
      transaction.whenReleased(turn.released());
      rewound = capture.rewind(transaction);
      turn.rewound().run();
    }
    // The handler is not to blame for a lock timeout if it gets too little of the time.
    if (rewound && sinceLocking.isOver(locks.limit().multipliedBy(3).dividedBy(4))) {
      throw new SQLTimeoutException("The rewind took too long.");
    }
    rewinding = false;
    return rewound;
  }

  /** Empty unless locks, and not the handler, decide how the attempt ends. */
  Optional<Ending> ending(JobTransaction transaction, boolean failed) {
    if (rewinding || transaction.sawConflict()) {
      return gaveWay();
    }
    // The server ends the session too, and in a busy JVM it can be first.
    return failed && sinceLocking.isOver(locks.limit())
        ? Optional.of(lockTimeout())
        : Optional.empty();
  }

  /** For an attempt that has timed out. Empty if its handler had begun. */
  Optional<Ending> endingOfRewind() {
    return rewinding ? gaveWay() : Optional.empty();
  }

  Ending lockTimeout() {
    return locks.excuses(classesBeforeLocking)
        ? retries.excused()
        : retries.timedOut(
            "LockTimeout",
            MOST_LOCK_TIMEOUTS,
            "The shadow held locks for over %d ms. On a database of its own, raise shadow_locks."
                .formatted(locks.limit().toMillis()));
  }

  /** Empty once a shadow without capture has met locks for so long that it counts as a failure. */
  private Optional<Ending> gaveWay() {
    conflicted.run();
    if (rewinding
        && sinceLocking.isOver(locks.limit().dividedBy(2))
        && claimed.rewoundSlowly() >= 2 * MOST_LOCK_TIMEOUTS) {
      capture.refuse(NotComparable.TOO_FAR_BEHIND);
      return Optional.of(Ending.SUCCESS);
    } else if (claimed.repeats() < MOST_REPEATS) {
      return Optional.of(Ending.repeatAfter(GIVING_WAY.after(claimed.repeats() + 1)));
    } else if (!capture.isOn()) {
      return Optional.empty();
    }
    capture.refuse(NotComparable.LOCKED);
    return Optional.of(Ending.SUCCESS);
  }
}
