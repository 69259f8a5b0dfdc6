package dev.turnout.brokers.redis;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisMetadata;
import dev.turnout.brokers.redis.inspection.RedisLatch;
import dev.turnout.brokers.redis.inspection.RedisRouteCheck;
import dev.turnout.brokers.redis.inspection.UnreadKeySearch;
import dev.turnout.brokers.redis.routing.RedisSink;
import dev.turnout.brokers.redis.routing.RedisSource;
import dev.turnout.brokers.redis.routing.RedisStructure;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import java.util.List;

/** Redis as a broker. A queue is its keys, and an absent key is an empty queue. */
final class RedisBroker implements Broker {
  private final RedisSettings settings;
  private final RedisStructure structure;
  private final UnreadKeySearch unreadKeys;

  RedisBroker(RedisSettings settings) {
    this.settings = settings;
    structure = onNewConnection();
    unreadKeys = new UnreadKeySearch(structure);
  }

  private RedisStructure onNewConnection() {
    return RedisStructure.of(settings, new RedisConnection(settings.endpoint()));
  }

  @Override
  public List<Finding> check() {
    return new RedisRouteCheck(structure, unreadKeys).run();
  }

  @Override
  public void create(QueueRef queue) {
    structure.create(queue);
  }

  @Override
  public Source source(QueueRef queue) {
    return new RedisSource(onNewConnection(), queue, false);
  }

  @Override
  public Source backlog(QueueRef queue) {
    return new RedisSource(onNewConnection(), queue, true);
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new RedisSink(onNewConnection(), queue, true);
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return new RedisSink(onNewConnection(), queue, false);
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new RedisLatch(structure.connection(), settings.latchKey(queue));
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    return structure.openDeadLetters(dlq);
  }

  @Override
  public QueueState probe(QueueRef queue) {
    return structure.probe(queue);
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return structure.deadLetterCounter(dlq);
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return RedisMetadata.restore(structure, body, metadata);
  }

  @Override
  public void close() {
    structure.connection().close();
  }
}
