package dev.turnout.brokers.sqs;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.QueueRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Keeps the latch in a tag of the queue. */
record SqsLatch(SqsClient client, Queues queues, Permissions permissions, QueueRef queue)
    implements LatchSlot {
  private static final String TAG = "turnout-latch";

  @Override
  public @Nullable String read() {
    try {
      return client.listQueueTags(r -> r.queueUrl(queues.url(queue))).tags().get(TAG);
    } catch (RuntimeException e) {
      if (Faults.isMissing(e)) {
        return null;
      }
      throw Faults.of("ListQueueTags", queue, e);
    }
  }

  @Override
  public void write(String text) {
    try {
      client.tagQueue(r -> r.queueUrl(queues.url(queue)).tags(Map.of(TAG, text)));
    } catch (RuntimeException e) {
      throw Faults.of("TagQueue", queue, e);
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
