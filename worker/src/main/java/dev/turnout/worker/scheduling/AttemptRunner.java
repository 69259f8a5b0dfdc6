package dev.turnout.worker.scheduling;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs the attempts that a dispatcher hands out. Only the dispatcher's thread calls it. */
public interface AttemptRunner extends AutoCloseable {
  /** Called once for each claim, before it is scheduled. */
  default void admit(ClaimedJob claimed) {}

  /**
   * Starts an attempt without blocking.
   *
   * @param wanted turns false when the worker is stopping, or the claim is lost
   * @param ended must be called exactly once, from any thread
   */
  void start(ClaimedJob claimed, BooleanSupplier wanted, Consumer<JobDisposition> ended);

  /** How many attempts still run although they have timed out. */
  default int overdue() {
    return 0;
  }

  /** Cuts the running attempts short, since their jobs are about to be given back. */
  void abandon(List<ClaimedJob> running) throws InterruptedException;

  @Override
  void close();
}
