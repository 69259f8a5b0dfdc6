package dev.turnout.app.run;

import java.time.Duration;

/** What a command runs until the process is told to stop. */
public interface Service extends AutoCloseable {
  /** Supervisors commonly wait 20 s or more after SIGTERM. */
  Duration STOP_WITHIN = Duration.ofSeconds(19);

  @Override
  void close();
}
