package dev.turnout.app.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Backoff;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pauses the requests to an endpoint that keeps failing, and decides which failures use up an
 * attempt, so that an outage does not empty the queue into the dead letters. Thread-safe.
 */
final class EndpointBreaker {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointBreaker.class);
  private static final int OPENS_AFTER = 5;
  private static final Duration LONGEST_STALL = Duration.ofMinutes(10);

  private final String name;
  private final Backoff trials = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(2), 0);

  /** The failures since the last answer. A handler's failures at one job count as one. */
  private final Set<Object> failures = new HashSet<>();

  /** The number of {@link #answers} when each job that is still held last failed. */
  private final Map<Object, Long> answersAtFailure = new WeakHashMap<>();

  private long answers;
  private long nextTrialNanos;
  private @Nullable Long stalledSinceNanos;

  EndpointBreaker(String name) {
    this.name = name;
  }

  synchronized boolean isOpen() {
    return failures.size() >= OPENS_AFTER;
  }

  /** Whether a request may start. While it is open, a trial may now and then. */
  synchronized boolean permits(long nanos) {
    if (!isOpen()) {
      return true;
    } else if (nanos - nextTrialNanos < 0) {
      return false;
    }
    nextTrialNanos = nanos + trials.nextNanos();
    return true;
  }

  /** How many jobs the endpoint has finished or refused for good. */
  synchronized long answers() {
    return answers;
  }

  synchronized void answered() {
    if (isOpen()) {
      LOG.info("Requests to {} work again.", name);
    }
    answers++;
    stalledSinceNanos = null;
    failures.clear();
    trials.reset();
  }

  /**
   * Returns whether the failure uses up an attempt.
   *
   * @param claim compared by identity
   * @param message equal for every delivery of one message
   * @param answersBefore {@link #answers} when the request began
   */
  synchronized boolean failed(
      Object claim, Object message, Fault fault, long answersBefore, long nanos) {
    if (stalledSinceNanos == null) {
      stalledSinceNanos = nanos;
    }
    if (!isOpen()) {
      failures.add(fault == Fault.JOB ? message : new Object());
      if (isOpen()) {
        LOG.warn("Requests to {} fail, and are paused. Its jobs wait.", name);
        nextTrialNanos = nanos + trials.nextNanos();
      }
    }
    boolean othersWork =
        answers > requireNonNullElse(answersAtFailure.put(claim, answers), answersBefore);
    return !isOpen() && (fault == Fault.JOB || (fault == Fault.UNCLEAR && othersWork));
  }

  /**
   * Whether to give up a job that has failed often without using up its attempts. It may hold back
   * every job that could succeed, which looks like an outage. A real outage costs one dead letter
   * in ten minutes.
   */
  synchronized boolean endsStall(Fault fault, long nanos) {
    if (fault == Fault.ENDPOINT
        || stalledSinceNanos == null
        || nanos - stalledSinceNanos < LONGEST_STALL.toNanos()) {
      return false;
    }
    stalledSinceNanos = nanos;
    return true;
  }
}
