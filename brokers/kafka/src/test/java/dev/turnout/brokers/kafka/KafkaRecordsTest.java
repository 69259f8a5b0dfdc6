package dev.turnout.brokers.kafka;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.brokers.kafka.KafkaTestRoute.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaRecordsTest {
  private final KafkaTestRoute rig = KafkaTestRoute.create();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void keepsPartitionKeyTimestampHeadersAndTombstones() {
    publishOddRecords();
    rig.drain(rig.pump());

    assertThat(contents(rig.legacy.name()))
        .hasSize(4)
        .containsExactlyInAnyOrderElementsOf(contents(rig.name));
  }

  @Test
  void restoresAStoredRecordExactlyAndCopiesItWithoutItsReplyAddress() {
    publishOddRecords();
    Broker broker = rig.broker();
    SteppedRouter pump = rig.pump();
    List<Message> restored = new ArrayList<>();
    while (restored.size() < 4) {
      pump.fetch().messages().forEach(m -> restored.add(broker.restore(m.body(), m.metadata())));
    }

    assertThat(rig.closing(broker.sink(rig.candidate)).send(restored).join())
        .containsOnly(SendResult.CONFIRMED);
    assertThat(contents(rig.candidate.name()))
        .containsExactlyInAnyOrderElementsOf(
            contents(rig.name).stream().map(text -> text.replace(" reply_to=[114]", "")).toList());
    assertThat(restored)
        .extracting(Message::impliedKey)
        .containsOnlyOnce("gone")
        .contains((String) null);
    assertThat(restored.stream().filter(message -> !message.headers().isEmpty()))
        .singleElement()
        .satisfies(
            message -> {
              assertThat(message.headers()).isEqualTo(Map.of("a", "2", "e", "", "reply_to", "r"));
              assertThat(message.header("a")).isEqualTo("2");
              assertThat(message.properties())
                  .containsEntry("kafka_key", "k")
                  .containsEntry("partition", "2");
            });
  }

  @Test
  void keepsThePartitionsThatLibrdkafkaChose(@TempDir Path folder) throws IOException {
    Path lines =
        Files.write(
            folder.resolve("lines"),
            IntStream.range(0, 60).mapToObj(n -> "TT" + n + "|body " + n).toList());
    Command.run(
            "kcat",
            "-P",
            "-b",
            KAFKA.address(),
            "-t",
            rig.name,
            "-K|",
            "-zgzip",
            "-Hvia=kcat",
            "-l",
            lines.toString())
        .assertExit(0);
    rig.drain(rig.pump());

    assertThat(KAFKA.topics.read(rig.name))
        .as("Java's client would have chosen otherwise")
        .anyMatch(
            record ->
                record.partition()
                    != Utils.toPositive(Utils.murmur2(record.key())) % KafkaFixture.PARTITIONS);
    assertThat(readWithKcat(rig.legacy.name()))
        .hasSize(60)
        .containsExactlyInAnyOrderElementsOf(readWithKcat(rig.name));
  }

  @Test
  void routesNoAbortedRecordAndCommitsPastTrailingMarkers() {
    try (Producer<byte[], byte[]> producer =
        KAFKA.topics.producer(Map.of("transactional.id", rig.name))) {
      producer.initTransactions();
      for (int number : List.of(2, 4, 6)) {
        producer.beginTransaction();
        producer.send(
            new ProducerRecord<>(rig.name, 0, null, bytes(TestMessage.numbered(number).body())));
        producer.flush();
        if (number == 4) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }
    rig.drain(rig.pump());

    assertThat(KafkaTestRoute.numbers(rig.legacy)).containsExactly(4);
  }

  @Test
  void forwardsARecordThatFitsOnlyWhenCompressed() {
    byte[] large = bytes("x".repeat(3_000_000));
    rig.publish(10);
    KAFKA.send(
        Map.of("compression.type", "zstd", "max.request.size", 4_000_000),
        List.of(new ProducerRecord<>(rig.name, 0, null, large)));
    rig.publish(10);
    SteppedRouter pump = rig.pump();
    rig.drain(pump);

    assertThat(pump.parked).isEmpty();
    assertThat(KAFKA.topics.read(rig.legacy.name()))
        .hasSize(11)
        .anyMatch(record -> Arrays.equals(record.value(), large));
  }

  private void publishOddRecords() {
    List<Header> headers =
        List.of(
            new RecordHeader("a", new byte[] {(byte) 0xff, 0}),
            new RecordHeader("n", null),
            new RecordHeader("a", bytes("2")),
            new RecordHeader("e", new byte[0]),
            new RecordHeader("reply_to", bytes("r")));
    long time = System.currentTimeMillis() - 86_400_000;
    KAFKA.send(
        Map.of(),
        List.of(
            new ProducerRecord<>(rig.name, 2, time, bytes("k"), new byte[] {(byte) 0xc3}, headers),
            new ProducerRecord<>(rig.name, 1, time + 1, bytes("gone"), (byte[]) null),
            new ProducerRecord<>(rig.name, 0, time + 2, new byte[0], new byte[0]),
            new ProducerRecord<>(rig.name, 1, time + 3, null, bytes("keyless"))));
  }

  private static List<String> contents(String topic) {
    return KAFKA.topics.read(topic).stream()
        .map(
            record ->
                "%d %d %s %s%s"
                    .formatted(
                        record.partition(),
                        record.timestamp(),
                        Arrays.toString(record.key()),
                        Arrays.toString(record.value()),
                        Stream.of(record.headers().toArray())
                            .map(each -> " " + each.key() + "=" + Arrays.toString(each.value()))
                            .collect(Collectors.joining())))
        .toList();
  }

  private static List<String> readWithKcat(String topic) {
    return Command.run(
            "kcat",
            "-Ceq",
            "-Xfetch.wait.max.ms=10",
            "-b",
            KAFKA.address(),
            "-t",
            topic,
            "-f",
            "%p %T %k %h %s\\n")
        .assertExit(0)
        .out()
        .lines()
        .toList();
  }

  @Test
  void aRevisionChangesOnlyWhatItNames() {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(rig.name, 1, KafkaTestRoute.bytes("k"), KafkaTestRoute.bytes("old"));
    List.of("retries", "tenant", "stamps")
        .forEach(name -> record.headers().add(name, KafkaTestRoute.bytes("2")));
    KAFKA.send(Map.of(), List.of(record));
    SteppedRouter pump = rig.pump();
    Batch batch = pump.fetch();
    MessageEdit revision =
        new MessageEdit("new".getBytes(UTF_8), Set.of("retries"), Map.of("stamps", "none"));
    batch.send(List.of(new Send(batch.messages().get(0), rig.legacy, revision))).join();
    batch.settle();
    rig.drain(pump);

    Waits.forThat("the commit shows").until(() -> !KAFKA.topics.read(rig.legacy.name()).isEmpty());
    KafkaMessage arrived = new KafkaMessage(KAFKA.topics.read(rig.legacy.name()).get(0));
    assertThat(arrived.body()).asString().isEqualTo("new");
    assertThat(arrived.headers()).isEqualTo(Map.of("tenant", "2", "stamps", "none"));
    assertThat(arrived.properties())
        .containsEntry("kafka_key", "k")
        .containsEntry("partition", "1");
  }
}
