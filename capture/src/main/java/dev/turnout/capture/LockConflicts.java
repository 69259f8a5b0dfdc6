package dev.turnout.capture;

import java.sql.SQLException;
import java.util.Set;

/** Recognises the errors of a session that has met another's locks, and may simply try again. */
public final class LockConflicts {
  /** A lock timeout and a deadlock on PostgreSQL, and the standard's serialization failure. */
  private static final Set<String> STATES = Set.of("55P03", "40P01", "40001");

  /** MySQL's changed record, lock timeout, deadlock and NOWAIT. */
  private static final Set<Integer> CODES = Set.of(1020, 1205, 1213, 3572);

  private LockConflicts() {}

  public static boolean isConflict(Throwable failure) {
    return failure instanceof SQLException error
        && (CODES.contains(error.getErrorCode())
            || STATES.contains(String.valueOf(error.getSQLState())));
  }
}
