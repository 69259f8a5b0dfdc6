package dev.turnout.spring.listeners;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Channel;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.OutcomeReporter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Reports each attempt of a {@code @RabbitListener}. One advice outside the application's own sees
 * what becomes of the message, and one inside sees each attempt that a retry advice makes.
 */
public final class RabbitOutcomes {
  private final ListableBeanFactory beans;
  private final OutcomeReporter reporter;
  private final Map<String, RabbitSettling> byQueue = new ConcurrentHashMap<>();
  private final Map<Channel, WatchedChannel> channels = new ConcurrentHashMap<>();
  private static final ThreadLocal<@Nullable RabbitDelivery> CURRENT = new ThreadLocal<>();

  private RabbitOutcomes(ListableBeanFactory beans, OutcomeReporter reporter) {
    this.beans = beans;
    this.reporter = reporter;
  }

  public static void install(
      Instrumentation instrumentation, ListableBeanFactory beans, OutcomeReporter reporter) {
    RabbitOutcomes outcomes = new RabbitOutcomes(beans, reporter);
    instrumentation.beans(
        RabbitListenerErrorHandler.class,
        (handler, name) -> ListenerFailures.noticing(handler, outcomes::handled));
    instrumentation.beans(
        AbstractRabbitListenerContainerFactory.class,
        (factory, name) -> {
          List<Advice> chain = new ArrayList<>();
          chain.add((MethodInterceptor) outcomes::aroundDelivery);
          Collections.addAll(chain, requireNonNullElse(factory.getAdviceChain(), new Advice[0]));
          chain.add((MethodInterceptor) RabbitOutcomes::aroundAttempt);
          factory.setAdviceChain(chain.toArray(Advice[]::new));
          return factory;
        });
  }

  private @Nullable Object aroundDelivery(MethodInvocation call) throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    RabbitDelivery delivery = new RabbitDelivery(reporter, requireNonNull(arguments[1]));
    RabbitSettling settling = byQueue.computeIfAbsent(delivery.queue(), this::settling);
    boolean manual = settling.mode().isManual();
    if (manual) {
      WatchedChannel channel = watch((Channel) requireNonNull(arguments[0]));
      channel.add(delivery);
      arguments[0] = channel.proxy;
    }
    CURRENT.set(delivery);
    try {
      Object result = call.proceed();
      // A retry advice returns normally when it has given up, and has handed the message on.
      if (delivery.hasFailed()) {
        delivery.end(Outcome.Result.FAILED);
      } else if (!manual) {
        succeed(delivery);
      }
      return result;
    } catch (Throwable e) {
      delivery.failed(e);
      delivery.end(settling.comesAgain(e) ? Outcome.Result.RETRY : Outcome.Result.FAILED);
      throw e;
    } finally {
      CURRENT.remove();
    }
  }

  /** The container's transaction may yet fail to commit, and then requeues the message. */
  private static void succeed(RabbitDelivery delivery) {
    if (!TransactionSynchronizationManager.isSynchronizationActive()) {
      delivery.end(Outcome.Result.SUCCESS);
      return;
    }
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            delivery.end(
                status == STATUS_COMMITTED ? Outcome.Result.SUCCESS : Outcome.Result.RETRY);
          }
        });
  }

  private static @Nullable Object aroundAttempt(MethodInvocation call) throws Throwable {
    RabbitDelivery delivery = CURRENT.get();
    if (delivery == null) {
      return call.proceed();
    }
    delivery.begin();
    try {
      return call.proceed();
    } catch (Throwable e) {
      delivery.failed(e);
      throw e;
    }
  }

  private WatchedChannel watch(Channel real) {
    if (!channels.containsKey(real)) {
      channels.keySet().removeIf(channel -> !channel.isOpen());
    }
    return channels.computeIfAbsent(real, WatchedChannel::new);
  }

  /** For a listener that returns a future, the error handler runs on another thread. */
  private void handled(MethodInvocation call, Throwable failure) {
    @Nullable Object[] arguments = call.getArguments();
    channels.values().stream()
        .filter(channel -> channel.proxy == arguments[1])
        .findFirst()
        .flatMap(
            channel ->
                arguments[0] instanceof Message message
                    ? channel.find(message.getMessageProperties().getDeliveryTag())
                    : Optional.empty())
        .or(() -> Optional.ofNullable(CURRENT.get()))
        .ifPresent(delivery -> delivery.failed(failure));
  }

  private RabbitSettling settling(String queue) {
    return beans.getBeanProvider(RabbitListenerEndpointRegistry.class).stream()
        .flatMap(registry -> registry.getListenerContainers().stream())
        .filter(AbstractMessageListenerContainer.class::isInstance)
        .map(AbstractMessageListenerContainer.class::cast)
        .filter(container -> Arrays.asList(container.getQueueNames()).contains(queue))
        .map(RabbitSettling::of)
        .findFirst()
        .orElse(RabbitSettling.USUAL);
  }
}
