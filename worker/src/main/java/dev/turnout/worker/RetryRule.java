package dev.turnout.worker;

import dev.turnout.common.Causes;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.scheduling.ClaimedJob;
import dev.turnout.worker.scheduling.JobDisposition;
import dev.turnout.worker.settings.WorkerConfig;
import java.time.Duration;

/** Decides whether a job whose attempt has failed is tried again, and when. */
record RetryRule(WorkerConfig config, ClaimedJob claimed, AttemptCapture capture) {
  /** A rewound attempt calls no service, so it has nothing to wait for. */
  private static final Duration REWOUND_RETRY = Duration.ofMillis(20);

  Ending failed(Throwable failure) {
    String type =
        failure instanceof JobRefusal refusal ? refusal.errorType() : failure.getClass().getName();
    String reason = failure.getMessage() == null ? type : type + ": " + failure.getMessage();
    Duration delay = config.backoff().after(claimed.attempt());
    JobDisposition next;
    if (Causes.find(failure, PermanentFailure.class).isPresent()) {
      next = new JobDisposition.Dead(reason);
    } else if (Causes.find(failure, Unavailable.class).isPresent()) {
      next = new JobDisposition.Again(delay, true);
    } else if (capture.isRewound()) {
      next = retryOrGiveUp(capture.usefulAttempts(), REWOUND_RETRY, reason);
    } else {
      Duration asked = Causes.find(failure, RetryLater.class).map(RetryLater::delay).orElse(delay);
      // Never sooner than the backoff, so that a delay of zero makes no hot loop.
      next = retryOrGiveUp(config.attempts(), asked.compareTo(delay) > 0 ? asked : delay, reason);
    }
    boolean explained = failure instanceof JobRefusal || failure instanceof Unavailable;
    return new Ending(next, type, reason, explained ? null : failure);
  }

  Ending timedOut(Duration limit) {
    return timedOut(
        "Timeout", config.attempts(), "The job ran for over " + limit.toMillis() + " ms.");
  }

  Ending timedOut(String type, int attempts, String sentence) {
    String reason = type + ": " + sentence;
    Duration delay = config.backoff().after(claimed.attempt());
    return new Ending(retryOrGiveUp(attempts, delay, reason), type, reason, null);
  }

  /** For an attempt that the job is not to blame for. */
  Ending excused() {
    return Ending.repeatAfter(config.backoff().after(1));
  }

  private JobDisposition retryOrGiveUp(int attempts, Duration delay, String reason) {
    return claimed.attempt() - claimed.excused() >= Math.min(attempts, config.attempts())
        ? new JobDisposition.Dead(reason)
        : new JobDisposition.Again(delay, false);
  }
}
