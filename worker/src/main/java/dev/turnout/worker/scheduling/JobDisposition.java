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

  /** A shadow met other sessions' locks. The attempt runs again, as if it had not begun. */
  record Repeat(Duration delay) implements JobDisposition {}

  record Dead(String reason) implements JobDisposition {}
}
