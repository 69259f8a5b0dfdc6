package dev.turnout.brokers.sqs.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.sqs.client.SqsErrors;
import dev.turnout.brokers.sqs.client.SqsQueueInspector;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the latch in a tag of the queue. */
public record SqsLatch(SqsQueueInspector queues, SqsPermissionCheck permissions, QueueRef queue)
    implements LatchSlot {
  private static final String TAG = "turnout-latch";

  @Override
  public @Nullable String read() {
    try {
      return queues.tags(queue).get(TAG);
    } catch (RuntimeException e) {
      if (SqsErrors.isMissing(e)) {
        return null;
      }
      throw SqsErrors.of("ListQueueTags", queue, e);
    }
  }

  @Override
  public void write(String text) {
    try {
      queues.tag(queue, Map.of(TAG, text));
    } catch (RuntimeException e) {
      throw SqsErrors.of("TagQueue", queue, e);
    }
  }

  @Override
  public void check() {
    List<String> lacking = permissions.toTag(queue);
    if (!lacking.isEmpty()) {
      throw BrokerException.denied(String.join(" ", lacking), null);
    }
  }

  /** Each call is billed, and an account may make only a few tagging calls a second. */
  @Override
  public Duration readEvery() {
    return Duration.ofSeconds(3);
  }
}
