package dev.turnout.brokers.redis.client;

import dev.turnout.messages.Message;

/**
 * An element of a list.
 *
 * @param lane which of its queue's lists it was in; only Celery has several, one for each priority
 */
public record ListElement(byte[] body, int lane) implements Message {

  @Override
  public byte[] metadata() {
    return RedisMetadata.of(out -> out.writeByte(lane));
  }
}
