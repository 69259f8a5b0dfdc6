package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.Stopwatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Tracks the writes of one {@link KafkaBatch#send}, as the producer acknowledges them. */
final class BatchSendAttempt {
  record FailedWrite(KafkaMessage message, String topic, Exception cause) {}

  final CompletableFuture<List<SendResult>> results = new CompletableFuture<>();
  final Stopwatch age = Stopwatch.started();

  private final SendResult[] answers;
  private final boolean single;
  private final Consumer<FailedWrite> onFailure;
  private final Map<String, SendResult> byTopic = new HashMap<>();

  /** Filled on the writer's and the producer's threads, and read only once no write is pending. */
  private final Map<String, AckedOffsets> ackedOffsets = new HashMap<>();

  /** The unacknowledged writes, plus one until {@link #prepare} has counted them all. */
  private final AtomicInteger pendingWrites = new AtomicInteger(1);

  private volatile boolean failed;
  private volatile boolean unfit;
  private @Nullable KafkaMessage firstRefused;

  /**
   * @param onFailure is told, before the caller is, of a failure that undoes the open batches
   */
  BatchSendAttempt(int size, boolean single, Consumer<FailedWrite> onFailure) {
    this.answers = new SendResult[size];

    this.single = single && size == 1;
    this.onFailure = onFailure;
  }

  /**
   * @param prechecks gives a topic's result without writing to it; confirmed means go ahead and
   *     write
   * @return a task that starts the writes
   */
  Runnable prepare(List<Send> sends, KafkaWriter writer, Function<String, SendResult> prechecks) {
    List<Send> accepted = new ArrayList<>(sends.size());
    for (int i = 0; i < answers.length; i++) {
      Send send = sends.get(i);
      answers[i] = precheck(send.destination().name(), prechecks);
      if (answers[i] instanceof SendResult.Confirmed) {
        accepted.add(send);
      } else if (firstRefused == null) {
        firstRefused = (KafkaMessage) send.message();
      }
    }
    pendingWrites.addAndGet(accepted.size());
    countDown();
    return () -> {
      if (!accepted.isEmpty()) {
        writer.submit(producer -> accepted.forEach(send -> write(producer, send)));
      }
    };
  }

  private SendResult precheck(String topic, Function<String, SendResult> prechecks) {
    SendResult known = byTopic.get(topic);
    return known != null ? known : byTopic.computeIfAbsent(topic, prechecks);
  }

  // The outcome comes through the callback.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void write(Producer<byte[], byte[]> producer, Send send) {
    if (failed) {
      return;
    }
    String topic = send.destination().name();
    Write write =
        new Write(
            (KafkaMessage) send.message(),
            topic,
            ackedOffsets.computeIfAbsent(topic, first -> new AckedOffsets()));
    try {
      producer.send(write.message.to(write.topic, send.revision()), write);
    } catch (RuntimeException e) {
      // An earlier write has failed, or the producer was fenced.
      write.onCompletion(null, e);
    }
  }

  /** Not a lambda, since creating one is a slow JVM call until the optimising compiler has run. */
  private final class Write implements Callback {
    final KafkaMessage message;
    final String topic;
    final AckedOffsets offsets;

    Write(KafkaMessage message, String topic, AckedOffsets offsets) {
      this.offsets = offsets;
      this.message = message;
      this.topic = topic;
    }

    @Override
    public void onCompletion(@Nullable RecordMetadata written, @Nullable Exception cause) {
      if (cause == null) {
        offsets.add(written == null ? -1 : written.offset());
        countDown();
      } else {
        fail(new FailedWrite(message, topic, cause));
      }
    }
  }

  /** One topic's acknowledged offsets. Kafka may give none for a write that was repeated. */
  private static final class AckedOffsets {
    long first = Long.MAX_VALUE;
    long last = -1;

    void add(long offset) {
      first = Math.min(first, offset);
      last = Math.max(last, offset);
    }
  }

  private void countDown() {
    if (pendingWrites.decrementAndGet() == 0) {
      results.complete(Arrays.asList(answers));
    }
  }

  private void fail(FailedWrite failure) {
    if (single && KafkaErrors.isAboutRecord(failure.cause())) {
      unfit = true;
      answers[0] =
          new SendResult.Unfit(
              "topic %s rejects it: %s"
                  .formatted(failure.topic(), KafkaErrors.reason(failure.cause())));
      countDown();
    } else {
      failed = true;
      onFailure.accept(failure);
      abandon();
    }
  }

  void abandon() {
    results.complete(Collections.nCopies(answers.length, new SendResult.Gone()));
  }

  boolean isAcknowledged() {
    return pendingWrites.get() == 0;
  }

  boolean isUnfit() {
    return unfit;
  }

  /** The topics written to. */
  List<String> topics() {
    return byTopic.keySet().stream()
        .filter(topic -> byTopic.get(topic) instanceof SendResult.Confirmed)
        .toList();
  }

  /** The offsets at which the records were written, by topic. */
  Map<String, WrittenRange> written() {
    Map<String, WrittenRange> written = new HashMap<>();
    if (!isAcknowledged()) {
      topics().forEach(topic -> written.put(topic, WrittenRange.UNKNOWN));
    } else if (!unfit) {
      ackedOffsets.forEach(
          (topic, got) ->
              written.put(
                  topic,
                  got.last < 0 ? WrittenRange.UNKNOWN : new WrittenRange(got.first, got.last)));
    }
    return written;
  }

  @Nullable KafkaMessage firstRefused() {
    return firstRefused;
  }
}
