package dev.turnout.rollout;

/** Recurring background work for one route. It may block, and is not due most of the time. */
interface Duty {
  /** Called often, but never while the task runs. It must be cheap and do no I/O. */
  boolean isDue();

  void run();
}
