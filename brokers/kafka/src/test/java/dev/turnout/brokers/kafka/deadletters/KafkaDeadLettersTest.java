package dev.turnout.brokers.kafka.deadletters;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.brokers.kafka.KafkaTestRoute.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KafkaDeadLettersTest {
  private final KafkaTestRoute rig = KafkaTestRoute.create();
  private final Broker broker = rig.broker();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void readsWhyALetterFailedAndSendsItBackUnmarkedToItsPartition() {
    KAFKA.topics.create(rig.dlq.name(), 1, Map.of());
    long recent = System.currentTimeMillis() - 60_000;
    long old = recent - Duration.ofDays(6).toMillis();
    ProducerRecord<byte[], byte[]> spring = letter("spring", recent);
    spring
        .headers()
        .add("reply_to", bytes("answers"))
        .add("kafka_exception-cause-fqcn", bytes("java.io.IOException"))
        .add("kafka_exception-message", bytes("disk full"))
        .add("kafka_original-partition", new byte[] {0, 0, 0, 2})
        .add("retry_topic-attempts", new byte[] {0, 0, 0, 4});
    ProducerRecord<byte[], byte[]> connect = letter("connect", old);
    connect
        .headers()
        .add("__connect.errors.exception.message", bytes("no schema"))
        .add("__connect.errors.partition", bytes("1"));
    ProducerRecord<byte[], byte[]> bare = letter("bare", recent);
    bare.headers().add("dead-letter-partition", bytes("n/a")).add("dead-letter-reason", null);
    KAFKA.send(Map.of(), List.of(spring, connect, bare));

    List<DeadLetter> letters = rig.closing(broker.openDeadLetters(rig.dlq)).next();

    assertThat(letters)
        .extracting(
            DeadLetter::id,
            DeadLetter::reason,
            DeadLetter::attempts,
            letter -> letter.message().property("partition"))
        .containsExactly(
            tuple("0:0", "java.io.IOException: disk full", 3, "2"),
            tuple("0:1", "no schema", null, "1"),
            tuple("0:2", null, null, null));
    Sink sink = rig.closing(broker.liveSink(rig.legacy));
    assertThat(sink.send(letters.stream().map(DeadLetter::message).toList()).join())
        .containsOnly(SendResult.CONFIRMED);
    Map<String, ConsumerRecord<byte[], byte[]>> back =
        KAFKA.topics.read(rig.legacy.name()).stream()
            .collect(Collectors.toMap(record -> new String(record.key(), UTF_8), each -> each));
    assertThat(back).containsOnlyKeys("spring", "connect", "bare");
    assertThat(back.get("spring").partition()).isEqualTo(2);
    assertThat(back.get("spring").timestamp()).isEqualTo(recent);
    assertThat(back.get("spring").headers()).extracting(Header::key).containsExactly("reply_to");
    assertThat(back.get("connect").partition()).isOne();
    assertThat(back.get("connect").timestamp()).as("safe from retention").isGreaterThan(recent);
  }

  @Test
  void givesEachLetterOnceAndNoneThatCameLater() {
    broker.create(rig.dlq);
    ProducerRecord<byte[], byte[]> letter = new ProducerRecord<>(rig.dlq.name(), new byte[100]);
    KAFKA.send(Map.of(), Collections.nCopies(2500, letter));
    DeadLetterReader box = rig.closing(broker.openDeadLetters(rig.dlq));
    KAFKA.send(Map.of(), Collections.nCopies(10, letter));

    List<DeadLetter> all = new ArrayList<>();
    for (List<DeadLetter> page = box.next(); !page.isEmpty(); page = box.next()) {
      assertThat(page).hasSizeLessThanOrEqualTo(1000);
      all.addAll(page);
    }

    assertThat(box.size()).isEqualTo(2500);
    assertThat(all).extracting(DeadLetter::id).hasSize(2500).doesNotHaveDuplicates();
    assertThat(all).allMatch(each -> each.id().startsWith(each.message().property("partition")));
  }

  private ProducerRecord<byte[], byte[]> letter(String key, long timestamp) {
    return new ProducerRecord<>(rig.dlq.name(), 0, timestamp, bytes(key), bytes("{}"));
  }
}
