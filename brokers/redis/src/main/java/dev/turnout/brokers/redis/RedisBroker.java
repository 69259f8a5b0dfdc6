package dev.turnout.brokers.redis;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.DeadLetters;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.Sink;
import dev.turnout.brokers.Source;
import dev.turnout.messages.Message;
import java.util.List;

/** Redis as a broker. A queue is its keys, and an absent key is an empty queue. */
final class RedisBroker implements Broker {
  private final RedisSettings settings;
  private final Structure structure;
  private final Link link;

  RedisBroker(RedisSettings settings) {
    this.settings = settings;
    structure = Structure.of(settings);
    link = new Link(settings.endpoint());
  }

  @Override
  public List<Finding> check() {
    return new RedisCheck(settings, structure, link).run();
  }

  @Override
  public void create(QueueRef queue) {
    structure.create(link, queue);
  }

  @Override
  public Source source(QueueRef queue) {
    return new RedisSource(settings, queue, own -> List.of(structure.reader(own, queue)), false);
  }

  @Override
  public Source backlog(QueueRef queue) {
    return new RedisSource(settings, queue, own -> structure.backlog(own, queue), true);
  }

  @Override
  public Sink sink(QueueRef queue) {
    return sink(queue, true);
  }

  private Sink sink(QueueRef queue, boolean copies) {
    return new RedisSink(
        new Link(settings.endpoint()),
        structure,
        queue,
        message -> structure.outgoing(message, queue, copies));
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return sink(queue, false);
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new RedisLatch(link, settings.key(queue));
  }

  @Override
  public Letterbox letterbox(QueueRef dlq) {
    return structure.letterbox(link, dlq);
  }

  @Override
  public QueueState probe(QueueRef queue) {
    return structure.probe(link, queue);
  }

  @Override
  public DeadLetters deadLetters(QueueRef dlq) {
    return structure.deadLetters(link, dlq).orElseGet(() -> Broker.super.deadLetters(dlq));
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return Metadata.restore(structure, body, metadata);
  }

  @Override
  public void close() {
    link.close();
  }
}
