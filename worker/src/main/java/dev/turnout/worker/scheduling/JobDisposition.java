package dev.turnout.worker.scheduling;

import java.time.Duration;

/** What becomes of a job after an attempt. */
public sealed interface JobDisposition {
  JobDisposition DONE = new Done();

  record Done() implements JobDisposition {}

  /**
   * @param excused whether the failure uses up no attempt
   */
  record Again(Duration delay, boolean excused) implements JobDisposition {}

  record Dead(String reason) implements JobDisposition {}
}
