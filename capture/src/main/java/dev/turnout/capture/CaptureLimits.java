package dev.turnout.capture;

/** The bounds on what one attempt may cost the user's database. */
public final class CaptureLimits {
  /** An attempt that changes more rows, or a larger row, is not comparable. */
  public static final int MOST_ROWS = 1000;

  public static final int MOST_ROW_BYTES = 256 << 10;

  /** The changes, its own and its key's later ones, that a rewind undoes at most. */
  public static final int MOST_UNDONE = 10_000;

  /** How far the journal may grow without a router to prune it. */
  public static final int UNATTENDED_ENTRIES = 100_000;

  /** How long a shadow may hold locks. It leaves time to end the session within a second. */
  public static final int LOCK_MILLIS = 800;

  /** Well under PostgreSQL's {@code deadlock_timeout}, so that the shadow is who gives way. */
  public static final int LOCK_WAIT_MILLIS = 100;

  private CaptureLimits() {}
}
