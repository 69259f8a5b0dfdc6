package dev.turnout.spring.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.turnout.messages.PlainMessage;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.OutcomeReporter;
import dev.turnout.worker.payload.PayloadBinder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CompositeBatchInterceptor;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;

/**
 * Reports each attempt of a {@code @KafkaListener}. A container calls it on its consumer's thread.
 */
public final class KafkaOutcomes implements RecordInterceptor<Object, Object> {
  /** The record that a consumer's thread is at. */
  private static final class Progress {
    long beganNanos;
    @Nullable String errorType;

    /** By partition, the offset that failed last and how often it has been tried. */
    final Map<TopicPartition, Map.Entry<Long, Integer>> failures = new HashMap<>();
  }

  private static final ThreadLocal<Progress> PROGRESS = ThreadLocal.withInitial(Progress::new);

  private final OutcomeReporter reporter;
  private final ListableBeanFactory beans;
  private final Map<String, Boolean> asynchronous = new ConcurrentHashMap<>();

  private KafkaOutcomes(ListableBeanFactory beans, OutcomeReporter reporter) {
    this.beans = beans;
    this.reporter = reporter;
  }

  @SuppressWarnings("unchecked") // These interceptors accept any key and value.
  public static void install(
      Instrumentation instrumentation, ListableBeanFactory beans, OutcomeReporter reporter) {
    KafkaOutcomes outcomes = new KafkaOutcomes(beans, reporter);
    instrumentation.beans(
        KafkaListenerErrorHandler.class,
        (handler, name) -> ListenerFailures.noticing(handler, (call, failure) -> failed(failure)));
    instrumentation.beans(
        AbstractKafkaListenerContainerFactory.class,
        (bean, name) -> {
          var factory = (AbstractKafkaListenerContainerFactory<?, Object, Object>) bean;
          var records =
              (RecordInterceptor<Object, Object>) PrivateFields.read(factory, "recordInterceptor");
          var batches =
              (BatchInterceptor<Object, Object>) PrivateFields.read(factory, "batchInterceptor");
          factory.setRecordInterceptor(
              records == null ? outcomes : new CompositeRecordInterceptor<>(records, outcomes));
          factory.setBatchInterceptor(
              batches == null
                  ? outcomes.new Batches()
                  : new CompositeBatchInterceptor<>(batches, outcomes.new Batches()));
          return factory;
        });
  }

  @Override
  public ConsumerRecord<Object, Object> intercept(
      ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
    begin();
    return record;
  }

  private static void begin() {
    PROGRESS.get().beganNanos = System.nanoTime();
    PROGRESS.get().errorType = null;
  }

  private static void failed(Throwable failure) {
    if (PROGRESS.get().errorType == null) {
      PROGRESS.get().errorType = ListenerFailures.errorType(failure);
    }
  }

  /** Also called when the listener's own error handler has swallowed a failure. */
  @Override
  public void success(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
    if (PROGRESS.get().errorType == null) {
      report(record, () -> Outcome.Result.SUCCESS);
    }
  }

  @Override
  public void failure(
      ConsumerRecord<Object, Object> record, Exception failure, Consumer<Object, Object> consumer) {
    failed(failure);
  }

  /** By now the error handler has run. To try a record again, it moves the consumer back to it. */
  @Override
  public void afterRecord(
      ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
    if (PROGRESS.get().errorType != null) {
      report(
          record,
          () ->
              consumer.position(partition(record)) > record.offset()
                  ? Outcome.Result.FAILED
                  : Outcome.Result.RETRY);
      PROGRESS.get().errorType = null;
    }
  }

  private void report(ConsumerRecord<Object, Object> record, Supplier<Outcome.Result> result) {
    if (asynchronous.computeIfAbsent(record.topic(), this::hasAsynchronousListener)) {
      return;
    }
    Progress progress = PROGRESS.get();
    Map.Entry<Long, Integer> last = progress.failures.remove(partition(record));
    int attempt = last != null && last.getKey() == record.offset() ? last.getValue() + 1 : 1;
    if (progress.errorType != null) {
      progress.failures.put(partition(record), Map.entry(record.offset(), attempt));
    }
    Duration duration = Duration.ofNanos(System.nanoTime() - progress.beganNanos);
    reporter.report(
        () ->
            new OutcomeReporter.Attempt(
                record.topic(),
                plain(record),
                attempt,
                result.get(),
                progress.errorType,
                duration));
  }

  /** Such a listener returns before its work is done, and its failure never comes here. */
  private boolean hasAsynchronousListener(String topic) {
    boolean found =
        beans.getBeanProvider(KafkaListenerEndpointRegistry.class).stream()
            .flatMap(registry -> registry.getListenerContainers().stream())
            .filter(
                container ->
                    container.getContainerProperties().getMessageListener()
                            instanceof AsyncRepliesAware listener
                        && listener.isAsyncReplies())
            .flatMap(
                container ->
                    Stream.ofNullable(container.getAssignedPartitions())
                        .flatMap(Collection::stream))
            .anyMatch(partition -> partition.topic().equals(topic));
    if (found) {
      LoggerFactory.getLogger(KafkaOutcomes.class)
          .warn("The listener of {} returns a future, so its outcomes are not reported.", topic);
    }
    return found;
  }

  private static TopicPartition partition(ConsumerRecord<?, ?> record) {
    return new TopicPartition(record.topic(), record.partition());
  }

  private static PlainMessage plain(ConsumerRecord<Object, Object> record) {
    Map<String, String> headers = new HashMap<>();
    for (Header header : record.headers()) {
      headers.put(header.key(), new String(bytes(header.value()), UTF_8));
    }
    Map<String, String> properties =
        record.key() == null
            ? Map.of()
            : Map.of("kafka_key", new String(bytes(record.key()), UTF_8));
    return new PlainMessage(bytes(record.value()), headers, properties);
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

  /** A batch's error handler does not say which records it gives up, so those stay unfinished. */
  private final class Batches implements BatchInterceptor<Object, Object> {
    @Override
    public ConsumerRecords<Object, Object> intercept(
        ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
      begin();
      return records;
    }

    @Override
    public void success(
        ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
      Outcome.Result result =
          PROGRESS.get().errorType == null ? Outcome.Result.SUCCESS : Outcome.Result.FAILED;
      records.forEach(record -> report(record, () -> result));
    }

    @Override
    public void failure(
        ConsumerRecords<Object, Object> records,
        Exception failure,
        Consumer<Object, Object> consumer) {
      failed(failure);
      records.forEach(record -> report(record, () -> Outcome.Result.RETRY));
    }
  }
}
