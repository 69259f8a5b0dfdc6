package dev.turnout.brokers.rabbitmq.inspection;

import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How often a quorum queue takes a message back before it dead-letters or drops it. A lost
 * connection counts against every message that the consumer had prefetched.
 *
 * @param returns negative when there is no limit
 */
public record DeliveryLimit(int returns) {
  public static final String COUNT_HEADER = "x-delivery-count";

  private static final int DEFAULT_FROM_VERSION_4 = 20;

  /**
   * @param byPolicy what the configuration says that a policy sets
   */
  static DeliveryLimit of(QueueDeclaration queue, int serverVersion, @Nullable Integer byPolicy) {
    if (queue.isClassic()) {
      return new DeliveryLimit(-1);
    }
    List<Integer> set = new ArrayList<>();
    if (queue.arguments().get("x-delivery-limit") instanceof Number declared) {
      set.add(declared.intValue());
    }
    if (byPolicy != null) {
      set.add(byPolicy);
    }
    int otherwise = set.isEmpty() && serverVersion >= 4 ? DEFAULT_FROM_VERSION_4 : -1;
    return new DeliveryLimit(
        set.stream().filter(limit -> limit >= 0).min(Integer::compare).orElse(otherwise));
  }

  public static long timesReturned(Message message) {
    String count = message.header(COUNT_HEADER);
    return count != null && count.matches("\\d{1,18}") ? Long.parseLong(count) : 0;
  }

  public boolean exists() {
    return returns >= 0;
  }

  /** Whether the limit is so low that two crashes could drop a message before it is parked. */
  boolean isTight() {
    return exists() && returns < 2;
  }

  /** Whether the message must not be requeued again. One return is kept spare if possible. */
  public boolean isExhaustedBy(Message message) {
    return exists() && timesReturned(message) >= Math.max(2, returns - 1);
  }

  /** Whether the message has used half of the limit, so that the prefetch must not be raised. */
  public boolean isHalfUsedBy(Message message) {
    return exists() && timesReturned(message) >= Math.max(1, returns - returns / 2);
  }
}
