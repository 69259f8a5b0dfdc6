package dev.turnout.spring.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.turnout.common.Causes;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.OutcomeReporter;
import dev.turnout.worker.payload.PayloadBinder;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchListenerFailedException;

/** One attempt at a record or a batch. A listener's future may end it on any thread. */
final class KafkaDelivery {
  record Place(TopicPartition partition, long offset) {
    static Place of(ConsumerRecord<?, ?> record) {
      return new Place(new TopicPartition(record.topic(), record.partition()), record.offset());
    }
  }

  private record Tombstone(Map<String, String> headers, Map<String, String> properties)
      implements Message {
    @Override
    public byte[] body() {
      return new byte[0];
    }

    @Override
    public byte[] metadata() {
      return new byte[0];
    }

    @Override
    public boolean isTombstone() {
      return true;
    }
  }

  enum Stage {
    RUNNING,
    /** The listener has returned a future. */
    AWAITED,
    /** The future has failed, which the container handles before one of its next two polls. */
    HANDED_BACK,
    /** The consumer's position now shows which records come again. */
    ENDED,
    REPORTED
  }

  final List<ConsumerRecord<?, ?>> records;
  private final OutcomeReporter reporter;
  private final Map<Place, Integer> earlierAttempts;
  private final Set<Place> takenOut = new HashSet<>();
  private long beganNanos = System.nanoTime();
  private BooleanSupplier abandoned = () -> false;
  private Stage stage = Stage.RUNNING;
  private Duration duration = Duration.ZERO;
  private Context trace = Context.root();
  private @Nullable String errorType;
  private boolean uncommitted;

  /** A batch's listener may say that the records before this one were done. */
  private int firstFailed;

  /** {@code earlierAttempts} is shared by the deliveries of one consumer. */
  KafkaDelivery(
      OutcomeReporter reporter,
      List<ConsumerRecord<?, ?>> records,
      Map<Place, Integer> earlierAttempts) {
    this.reporter = reporter;
    this.records = records;
    this.earlierAttempts = earlierAttempts;
  }

  /** Gives one of a batch's records a delivery of its own, which alone reports it. */
  synchronized KafkaDelivery takeOut(ConsumerRecord<?, ?> record) {
    takenOut.add(Place.of(record));
    KafkaDelivery own = new KafkaDelivery(reporter, List.of(record), earlierAttempts);
    own.beganNanos = beganNanos;
    return own;
  }

  /** When that holds, the records that failed come again wherever the consumer stands. */
  synchronized void abandonedIf(BooleanSupplier condition) {
    abandoned = condition;
  }

  /** While that holds, every record comes again, since its offset was part of the transaction. */
  synchronized void uncommitted(boolean holds) {
    uncommitted = holds;
  }

  boolean startsWith(Iterator<ConsumerRecord<Object, Object>> others) {
    return others.hasNext()
        && !records.isEmpty()
        && Place.of(others.next()).equals(Place.of(records.get(0)));
  }

  synchronized boolean is(Stage wanted) {
    return stage == wanted;
  }

  synchronized boolean hasFailed() {
    return errorType != null;
  }

  /** Does nothing at any other stage than {@code from}. */
  synchronized void advance(Stage from, Stage to) {
    if (stage != from) {
      return;
    }
    stage = to;
    if (from == Stage.RUNNING) {
      trace = Context.current();
    }
    if (from == Stage.RUNNING || from == Stage.AWAITED) {
      duration = Duration.ofNanos(System.nanoTime() - beganNanos);
    }
  }

  synchronized void failed(Throwable failure) {
    if (errorType == null) {
      errorType = ListenerFailures.errorType(failure);
      firstFailed =
          Causes.find(failure, BatchListenerFailedException.class).map(this::indexOf).orElse(0);
    }
  }

  private int indexOf(BatchListenerFailedException failure) {
    ConsumerRecord<?, ?> named = failure.getRecord();
    int index =
        named == null
            ? failure.getIndex()
            : records.stream().map(Place::of).toList().indexOf(Place.of(named));
    return index < records.size() ? index : 0;
  }

  /** Reports each record, unless that has been done. */
  synchronized void report(Predicate<Place> comesAgain) {
    if (stage == Stage.REPORTED) {
      return;
    }
    advance(stage, Stage.REPORTED);
    for (int i = 0; i < records.size(); i++) {
      ConsumerRecord<?, ?> record = records.get(i);
      Place place = Place.of(record);
      if (takenOut.contains(place)) {
        continue;
      }
      int number = requireNonNullElse(earlierAttempts.remove(place), 0) + 1;
      boolean failed = errorType != null && i >= firstFailed;
      if (uncommitted || comesAgain.test(place) || (failed && abandoned.getAsBoolean())) {
        earlierAttempts.put(place, number);
        report(record, number, Outcome.Result.RETRY, requireNonNullElse(errorType, "Rejected"));
      } else if (failed) {
        report(record, number, Outcome.Result.FAILED, errorType);
      } else {
        report(record, number, Outcome.Result.SUCCESS, null);
      }
    }
  }

  private void report(
      ConsumerRecord<?, ?> record, int number, Outcome.Result result, @Nullable String error) {
    Runnable report =
        () ->
            reporter.report(
                () ->
                    new OutcomeReporter.Attempt(
                        record.topic(), plain(record), number, result, error, duration));
    trace.wrap(report).run();
  }

  private static Message plain(ConsumerRecord<?, ?> record) {
    Map<String, String> headers = new HashMap<>();
    for (Header header : record.headers()) {
      headers.put(header.key(), new String(bytes(header.value()), UTF_8));
    }
    Map<String, String> properties =
        record.key() == null
            ? Map.of()
            : Map.of("kafka_key", new String(bytes(record.key()), UTF_8));
    // A value that could not be deserialized is null too, but has a size.
    return record.value() == null && record.serializedValueSize() < 0
        ? new Tombstone(headers, properties)
        : new PlainMessage(bytes(record.value()), headers, properties);
  }

  /** The container has already deserialized the value, so an object is written as JSON again. */
  private static byte[] bytes(@Nullable Object value) {
    if (value == null || value instanceof byte[]) {
      return value == null ? new byte[0] : (byte[]) value;
    }
    try {
      return value instanceof String text
          ? text.getBytes(UTF_8)
          : PayloadBinder.JSON.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      return new byte[0];
    }
  }
}
