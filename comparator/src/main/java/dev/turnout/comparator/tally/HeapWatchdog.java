package dev.turnout.comparator.tally;

/**
 * Stops a comparison inside a router before the heap is full. An {@link OutOfMemoryError} would hit
 * whichever thread allocates next, and that may be one that routes messages.
 */
public final class HeapWatchdog implements ComparisonProgress {
  /** The reason that a report gives, both for this stop and when the heap did run out. */
  public static final String LOW_HEAP =
      "The comparison did not fit in memory; give Turnout a larger heap, as with TURNOUT_JAVA_OPTS=-Xmx1g.";

  private static final double WORTH_COLLECTING = 0.9;

  /** Far enough below {@link #WORTH_COLLECTING} that forced collections stay rare. */
  private static final double MOST_IN_USE = 0.7;

  /** Thrown in place of an {@link OutOfMemoryError}. */
  public static final class LowHeapException extends RuntimeException {
    LowHeapException() {
      super(LOW_HEAP);
    }
  }

  @Override
  public void reached(String what, double part) {
    if (used() > WORTH_COLLECTING) {
      // Only a collection tells garbage from what is in use.
      System.gc();
      if (used() > MOST_IN_USE) {
        throw new LowHeapException();
      }
    }
  }

  private static double used() {
    Runtime heap = Runtime.getRuntime();
    return (double) (heap.totalMemory() - heap.freeMemory()) / heap.maxMemory();
  }
}
