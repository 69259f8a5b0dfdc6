package dev.turnout.brokers.redis;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.redis.client.StreamEntry;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageLimits;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One route's settings for Redis.
 *
 * @param pushLeft whether producers add to a list's left end
 * @param prioritySeparator what Celery puts between a queue's name and a priority
 * @param horizonPrefix what Laravel Horizon puts before its keys; null when that is unknown
 * @param field the stream field that holds the body; null to find it
 * @param deleteAfterAck whether a moved entry is deleted from a stream that no other group reads
 * @param retryAfter how long a stream entry may stay with a worker before it counts as abandoned
 * @param poll the longest pause between two polls of an empty source
 */
public record RedisSettings(
    RedisEndpoint endpoint,
    Topology topology,
    RedisConvention convention,
    String prefix,
    boolean pushLeft,
    String prioritySeparator,
    @Nullable String horizonPrefix,
    @Nullable String field,
    boolean deleteAfterAck,
    Duration retryAfter,
    Duration poll)
    implements BrokerSettings {
  public static final String DEFAULT_SEPARATOR = "\u0006\u0016";

  @Override
  public Message asDelivered(Message plain) {
    return plain.body().length > MessageLimits.BODY_BYTES
        ? StreamEntry.unfetched("0-0", List.of()).with(plain.headers())
        : plain;
  }

  @Override
  public Broker open() {
    return new RedisBroker(this);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.EXACT_DEPTH;
  }

  @Override
  public String namespace() {
    return "redis %s%s/%s %s"
        .formatted(
            endpoint.servers(),
            Objects.toString(endpoint.master(), ""),
            endpoint.database(),
            convention.key(prefix, ""));
  }

  public String key(QueueRef queue) {
    return convention.key(prefix, queue.name());
  }

  /** It starts with the queue's key, to share its hash slot and ACL rule. */
  public String latchKey(QueueRef queue) {
    return key(queue) + ":turnout-latch";
  }

  /** The key that marks the queue as a shadow queue, once it has been sent copies. */
  public String shadowMark(QueueRef queue) {
    return key(queue) + ":turnout:shadow";
  }
}
