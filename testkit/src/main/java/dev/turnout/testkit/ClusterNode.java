package dev.turnout.testkit;

/** One server of a cluster, and the ways to lose it. */
public interface ClusterNode {
  /** kill -9. Its data stays. */
  void kill();

  /** Starts a killed node again, and returns once it serves. */
  void start();

  /** It keeps its connections and answers nothing, like a host that is cut off. */
  void freeze();

  void thaw();

  /** Neither killed nor frozen. */
  boolean isUp();
}
