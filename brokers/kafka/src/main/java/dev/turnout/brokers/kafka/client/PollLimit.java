package dev.turnout.brokers.kafka.client;

import dev.turnout.common.HeapBudget;
import java.time.Duration;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Bounds one poll in bytes. The consumer bounds it only in records and in compressed bytes, which
 * can expand beyond the heap. When a deserializer throws, the poll returns the records before that
 * one, and the next poll tries it again.
 */
public final class PollLimit implements Deserializer<byte[]> {
  private static final int MAX_BYTES = 16 << 20;

  private long bytes;

  public ConsumerRecords<byte[], byte[]> poll(Consumer<byte[], byte[]> consumer, Duration wait) {
    bytes = 0;
    return consumer.poll(wait);
  }

  @Override
  public byte[] deserialize(String topic, byte[] value) {
    if (bytes > HeapBudget.bound(MAX_BYTES)) {
      throw new SerializationException("Not a fault: the record is left for the next poll");
    }
    bytes += value.length + KafkaMessage.OVERHEAD_BYTES;
    return value;
  }
}
