package dev.turnout.common;

/** The heap, which all routes of a process share: each one's buffers shrink as routes are added. */
public final class HeapBudget {
  /** Twice what a route takes with every buffer full, which leaves half for everything else. */
  private static final long ROUTE_BYTES = 448L << 20;

  private static volatile double part = 1;

  private HeapBudget() {}

  public static void shareAmong(int routes) {
    part = Math.min(1, (double) Runtime.getRuntime().maxMemory() / routes / ROUTE_BYTES);
  }

  /** The bound now on a buffer that has this many bytes in a route with the heap to itself. */
  public static int bound(int alone) {
    return (int) (alone * part);
  }
}
