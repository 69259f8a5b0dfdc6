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

  /** The attempt runs again as if it had not begun, as when a shadow met other sessions' locks. */
  record Repeat(Duration delay) implements JobDisposition {}

  record Dead(String reason) implements JobDisposition {}
}
