package dev.turnout.spring.listeners;

import dev.turnout.spring.listeners.KafkaDelivery.Stage;
import dev.turnout.spring.support.Classes;
import dev.turnout.spring.support.Proxies;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.DelegatingMessageListener;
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

  static void watch(@Nullable Object listener, Supplier<KafkaDeliveries> deliveries) {
    if (listener instanceof DelegatingMessageListener<?> outer) {
      watch(outer.getDelegate(), deliveries);
    } else if (listener instanceof MessagingMessageListenerAdapter<?, ?> adapter
        && PrivateFields.read(adapter, "handlerMethod") instanceof HandlerAdapter method) {
      adapter.setHandlerMethod(
          (HandlerAdapter)
              Proxies.around(
                  method,
                  call ->
                      call.getMethod().getName().equals("invoke")
                          ? invoke(call, deliveries.get())
                          : call.proceed()));
    }
  }

  private static @Nullable Object invoke(MethodInvocation call, KafkaDeliveries deliveries)
      throws Throwable {
    KafkaDelivery latest = deliveries.latest();
    if (latest == null) {
      return call.proceed();
    }
    // An interceptor that runs before the container's transaction sees no retry of a batch.
    KafkaDelivery delivery = latest.hasFailed() ? deliveries.begin(latest.records) : latest;
    try {
      Object result = awaiting(call.proceed(), delivery);
      delivery.advance(Stage.RUNNING, Stage.ENDED);
      return result;
    } catch (Exception e) {
      delivery.failed(e);
      delivery.advance(Stage.RUNNING, Stage.ENDED);
      throw e;
    }
  }

  private static @Nullable Object awaiting(@Nullable Object result, KafkaDelivery delivery) {
    if (result instanceof InvocationResult wrapped) {
      return new InvocationResult(
          awaiting(wrapped.result(), delivery), wrapped.sendTo(), wrapped.messageReturnType());
    } else if (REACTOR && result instanceof Mono<?> mono) {
      return relayed(mono.toFuture(), delivery);
    }
    return result instanceof CompletableFuture<?> future ? relayed(future, delivery) : result;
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
