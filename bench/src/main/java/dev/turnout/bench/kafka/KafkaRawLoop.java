package dev.turnout.bench.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The shortest at-least-once router on kafka-clients. It commits once a second. */
final class KafkaRawLoop {
  private KafkaRawLoop() {}

  // Failures come through the callback.
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void main(String[] arguments) {
    Assignment job = Assignment.parse(arguments);
    Map<String, Object> config = new HashMap<>(Assignment.TUNING);
    config.put("bootstrap.servers", job.address());
    config.put("group.id", job.group());
    config.put("auto.offset.reset", "earliest");
    config.put("enable.auto.commit", false);
    Callback orHalt =
        (written, failure) -> {
          if (failure != null) {
            Runtime.getRuntime().halt(1);
          }
        };
    try (Consumer<byte[], byte[]> in =
            new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        Producer<byte[], byte[]> out =
            new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      in.subscribe(List.of(job.source()));
      while (!Thread.currentThread().isInterrupted()) {
        long began = System.nanoTime();
        while (System.nanoTime() - began < TimeUnit.SECONDS.toNanos(1)) {
          for (ConsumerRecord<byte[], byte[]> record : in.poll(Duration.ofMillis(100))) {
            out.send(
                new ProducerRecord<>(
                    job.topicFor(record.key(), record.value()),
                    record.partition(),
                    record.timestamp(),
                    record.key(),
                    record.value(),
                    record.headers()),
                orHalt);
          }
        }
        out.flush();
        in.commitSync();
      }
    }
  }
}
