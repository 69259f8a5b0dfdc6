package dev.turnout.spring.listeners;

import dev.turnout.spring.listeners.KafkaDelivery.Stage;
import dev.turnout.spring.support.Classes;
import dev.turnout.spring.support.Proxies;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.HandlerAdapter;
import org.springframework.kafka.listener.adapter.InvocationResult;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;
import reactor.core.publisher.Mono;

/**
 * Watches a {@code @KafkaListener} method for what a container's interceptors are not told: a
 * future's result, a failure that the listener's error handler swallows, and a batch's retries.
 */
final class KafkaListenerMethod {
  private static final boolean REACTOR = Classes.exists("reactor.core.publisher.Mono");

  private KafkaListenerMethod() {}

  static void watch(MessageListenerContainer container, Supplier<KafkaDeliveries> deliveries) {
    Object listener = container.getContainerProperties().getMessageListener();
    boolean batches = listener instanceof BatchMessageListener;
    // No seek follows when a stop cuts a batch's retries short, or an error handler causes it.
    BooleanSupplier abandoned =
        () -> !container.isRunning() && (batches || !container.isInExpectedState());
    while (listener instanceof DelegatingMessageListener<?> outer) {
      listener = outer.getDelegate();
    }
    if (listener instanceof MessagingMessageListenerAdapter<?, ?> adapter
        && PrivateFields.read(adapter, "handlerMethod") instanceof HandlerAdapter method) {
      adapter.setHandlerMethod(
          (HandlerAdapter)
              Proxies.around(
                  method,
                  call ->
                      call.getMethod().getName().equals("invoke")
                          ? invoke(call, deliveries.get(), abandoned)
                          : call.proceed()));
    }
  }

  private static @Nullable Object invoke(
      MethodInvocation call, KafkaDeliveries deliveries, BooleanSupplier abandoned)
      throws Throwable {
    KafkaDelivery latest = deliveries.latest();
    if (latest == null) {
      return call.proceed();
    }
    // An interceptor that runs before the container's transaction sees no retry of a batch.
    KafkaDelivery delivery = latest.hasFailed() ? deliveries.begin(latest.records) : latest;
    delivery.abandonedIf(abandoned);
    // A BatchToRecordAdapter calls once for each record, and goes on after one that fails.
    if (delivery.records.size() > 1
        && call.getArguments()[1] instanceof Object[] provided
        && provided[0] instanceof ConsumerRecord<?, ?> record) {
      return proceed(call, () -> deliveries.takeOut(delivery, record));
    }
    Object result = proceed(call, () -> delivery);
    delivery.advance(Stage.RUNNING, Stage.ENDED);
    return result;
  }

  /** Asks for the delivery only if the method throws or returns a future. */
  private static @Nullable Object proceed(MethodInvocation call, Supplier<KafkaDelivery> own)
      throws Throwable {
    try {
      return awaiting(call.proceed(), own);
    } catch (Exception e) {
      KafkaDelivery delivery = own.get();
      delivery.failed(e);
      delivery.advance(Stage.RUNNING, Stage.ENDED);
      throw e;
    }
  }

  private static @Nullable Object awaiting(@Nullable Object result, Supplier<KafkaDelivery> own) {
    if (result instanceof InvocationResult wrapped) {
      return new InvocationResult(
          awaiting(wrapped.result(), own), wrapped.sendTo(), wrapped.messageReturnType());
    } else if (REACTOR && result instanceof Mono<?> mono) {
      return relayed(mono.toFuture(), own.get());
    }
    return result instanceof CompletableFuture<?> future ? relayed(future, own.get()) : result;
  }

  /** The container gets a future of its own, so that it is known when it has seen a failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // The relay carries the result.
  private static Object relayed(CompletableFuture<?> future, KafkaDelivery delivery) {
    CompletableFuture<@Nullable Object> relay = new CompletableFuture<>();
    delivery.advance(Stage.RUNNING, Stage.AWAITED);
    future.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            delivery.report(place -> false);
            relay.complete(value);
            return;
          }
          Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
          delivery.failed(cause == null ? failure : cause);
          relay.completeExceptionally(failure);
          delivery.advance(Stage.AWAITED, Stage.HANDED_BACK);
        });
    relay.whenComplete(
        (value, failure) -> {
          if (relay.isCancelled()) {
            future.cancel(true);
          }
        });
    return relay;
  }
}
