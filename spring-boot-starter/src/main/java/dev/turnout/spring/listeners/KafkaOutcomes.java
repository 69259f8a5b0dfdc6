package dev.turnout.spring.listeners;

import dev.turnout.spring.listeners.KafkaDelivery.Stage;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.OutcomeReporter;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CompositeBatchInterceptor;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.RecordInterceptor;

/**
 * Reports each attempt of a {@code @KafkaListener}. A container calls it on its consumer's thread.
 */
public final class KafkaOutcomes
    implements RecordInterceptor<Object, Object>, BatchInterceptor<Object, Object> {
  @SuppressWarnings("ThreadLocalUsage") // Each application has its own.
  private final ThreadLocal<KafkaDeliveries> deliveries;

  private KafkaOutcomes(OutcomeReporter reporter) {
    deliveries = ThreadLocal.withInitial(() -> new KafkaDeliveries(reporter));
  }

  @SuppressWarnings("unchecked") // These interceptors accept any key and value.
  public static void install(Instrumentation instrumentation, OutcomeReporter reporter) {
    KafkaOutcomes outcomes = new KafkaOutcomes(reporter);
    instrumentation.beans(
        AbstractKafkaListenerContainerFactory.class,
        (bean, name) ->
            outcomes.addTo((AbstractKafkaListenerContainerFactory<?, Object, Object>) bean));
  }

  @SuppressWarnings("unchecked") // The fields have their setters' types.
  private <C extends AbstractMessageListenerContainer<Object, Object>> Object addTo(
      AbstractKafkaListenerContainerFactory<C, Object, Object> factory) {
    var records =
        (RecordInterceptor<Object, Object>) PrivateFields.read(factory, "recordInterceptor");
    var batches =
        (BatchInterceptor<Object, Object>) PrivateFields.read(factory, "batchInterceptor");
    var customizer =
        (ContainerCustomizer<Object, Object, C>) PrivateFields.read(factory, "containerCustomizer");
    factory.setRecordInterceptor(
        records == null ? this : new CompositeRecordInterceptor<>(records, this));
    factory.setBatchInterceptor(
        batches == null ? this : new CompositeBatchInterceptor<>(batches, this));
    factory.setContainerCustomizer(
        container -> {
          KafkaListenerMethod.watch(container, deliveries::get);
          if (customizer != null) {
            customizer.configure(container);
          }
          KafkaTransactions.watch(container, deliveries::get);
          container.setAfterRollbackProcessor(
              (AfterRollbackProcessor<Object, Object>)
                  ListenerFailures.noticing(
                      container.getAfterRollbackProcessor(), this::rolledBack));
        });
    return factory;
  }

  @Override
  public void setupThreadState(Consumer<?, ?> consumer) {
    deliveries.get().report(consumer);
  }

  @Override
  public void clearThreadState(Consumer<?, ?> consumer) {
    deliveries.get().endRound(consumer);
  }

  @Override
  public ConsumerRecord<Object, Object> intercept(
      ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
    begin(List.of(record), consumer);
    return record;
  }

  @Override
  public ConsumerRecords<Object, Object> intercept(
      ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
    begin(records, consumer);
    return records;
  }

  private KafkaDelivery begin(
      Iterable<ConsumerRecord<Object, Object>> records, Consumer<?, ?> consumer) {
    List<ConsumerRecord<?, ?>> all = new ArrayList<>();
    records.forEach(all::add);
    KafkaDelivery delivery = deliveries.get().begin(all);
    deliveries.get().report(consumer);
    return delivery;
  }

  @Override
  public void success(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
    end(List.of(record), null, consumer);
  }

  @Override
  public void success(ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
    end(records, null, consumer);
  }

  @Override
  public void failure(
      ConsumerRecord<Object, Object> record, Exception failure, Consumer<Object, Object> consumer) {
    end(List.of(record), failure, consumer);
  }

  @Override
  public void failure(
      ConsumerRecords<Object, Object> records,
      Exception failure,
      Consumer<Object, Object> consumer) {
    end(records, failure, consumer);
  }

  /** No interceptor is told when the container's transaction fails to begin or to commit. */
  @SuppressWarnings("unchecked") // These are the types of AfterRollbackProcessor's parameters.
  private void rolledBack(MethodInvocation call, Throwable failure) {
    @Nullable Object[] arguments = call.getArguments();
    if (arguments[0] instanceof List<?> unprocessed
        && arguments[1] instanceof Consumer<?, ?> consumer) {
      end(List.of((ConsumerRecord<Object, Object>) unprocessed.get(0)), failure, consumer);
    } else if (arguments[0] instanceof ConsumerRecords<?, ?> batch
        && arguments[2] instanceof Consumer<?, ?> consumer) {
      end((ConsumerRecords<Object, Object>) batch, failure, consumer);
    }
    // The processor now decides which records come again, and moves the consumer back to them.
    KafkaDelivery delivery = deliveries.get().latest();
    if (delivery != null) {
      delivery.uncommitted(false);
    }
  }

  private void end(
      Iterable<ConsumerRecord<Object, Object>> records,
      @Nullable Throwable failure,
      Consumer<?, ?> consumer) {
    KafkaDelivery delivery = deliveries.get().latest();
    // The application's interceptor may have skipped it, or it could not be deserialized.
    if (delivery == null || !delivery.startsWith(records.iterator())) {
      delivery = begin(records, consumer);
    }
    if (failure != null) {
      delivery.failed(failure);
    }
    delivery.advance(Stage.RUNNING, Stage.ENDED);
  }
}
