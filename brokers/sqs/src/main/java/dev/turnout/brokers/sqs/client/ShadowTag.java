package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.QueueRef;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/**
 * Tags the shadow's queue, for copies that have no room for the marking attribute. Work goes on if
 * tags are denied or unsupported. Answers are cached, since SQS allows few tagging calls a second.
 */
public final class ShadowTag {
  private static final Logger LOG = LoggerFactory.getLogger(ShadowTag.class);
  private static final String TAG = "turnout-shadow";
  private static final int NOT_IMPLEMENTED = 501;
  private static final Duration ANSWER_LASTS = Duration.ofMinutes(10);

  private final SqsQueueInspector queues;
  private final QueueRef queue;
  private final Stopwatch sinceAnswer = new Stopwatch();

  public ShadowTag(SqsQueueInspector queues, QueueRef queue) {
    this.queues = queues;
    this.queue = queue;
  }

  public void write() {
    if (sinceAnswer.isUnder(ANSWER_LASTS)) {
      return;
    }
    try {
      queues.tag(queue, Map.of(TAG, "true"));
    } catch (RuntimeException e) {
      if (!isFinal(e)) {
        // The copies must not go out unmarked, and the next batch asks again.
        throw SqsErrors.of("TagQueue", queue, e);
      }
      LOG.warn(
          "{} Meanwhile a live worker would run the copies that have ten attributes.",
          SqsErrors.of("TagQueue", queue, e).getMessage());
    }
    sinceAnswer.start();
  }

  /** Whether a retry cannot help, as with a missing permission or a server that has no tags. */
  private static boolean isFinal(RuntimeException failure) {
    return failure instanceof AwsServiceException reply
        && !SqsErrors.isThrottling(reply)
        && (reply.statusCode() / 100 == 4 || reply.statusCode() == NOT_IMPLEMENTED);
  }

  /** As {@link dev.turnout.brokers.intake.Intake#shadowMark}. Throws on a transient failure. */
  public @Nullable String find() {
    if (sinceAnswer.isUnder(ANSWER_LASTS)) {
      return null;
    }
    try {
      if (queues.tags(queue).containsKey(TAG)) {
        return "its tag " + TAG;
      }
    } catch (RuntimeException e) {
      if (!isFinal(e)) {
        throw SqsErrors.of("ListQueueTags", queue, e);
      }
      LOG.debug("The queue's tags cannot be read", e);
    }
    sinceAnswer.start();
    return null;
  }
}
