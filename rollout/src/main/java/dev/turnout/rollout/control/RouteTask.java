package dev.turnout.rollout.control;

/** Recurring background work for one route. It may block, and is not due most of the time. */
public interface RouteTask {
  /** Called often, but never while the task runs. It must be cheap and do no I/O. */
  boolean isDue();

  void run();
}
