package dev.turnout.worker;

import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.JobDisposition;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** How an attempt ended. {@code type} and {@code reason} are null unless it failed. */
record Ending(
    JobDisposition next,
    @Nullable String type,
    @Nullable String reason,
    @Nullable Throwable cause) {
  static final Ending SUCCESS = new Ending(JobDisposition.DONE, null, null, null);

  private static final Logger LOG = LoggerFactory.getLogger(Worker.ATTEMPTS_LOGGER);

  /** The attempt does not count, and has no outcome. */
  static Ending repeatAfter(Duration delay) {
    return new Ending(new JobDisposition.Repeat(delay), null, null, null);
  }

  Outcome.Result result() {
    return type == null
        ? Outcome.Result.SUCCESS
        : next instanceof JobDisposition.Dead ? Outcome.Result.FAILED : Outcome.Result.RETRY;
  }

  void logFailure(ClaimedJob claimed) {
    if (reason != null) {
      boolean dead = next instanceof JobDisposition.Dead;
      LOG.atLevel(dead ? Level.WARN : Level.INFO)
          .setCause(dead ? cause : null)
          .log(
              "Attempt {} at {} failed{}. {}",
              claimed.attempt(),
              printable(String.valueOf(claimed.messageId())),
              dead ? " for good" : "",
              printable(reason));
    }
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
