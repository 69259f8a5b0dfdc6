package dev.turnout.spring.listeners;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.Causes;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.OutcomeReporter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Reports each attempt of a {@code @RabbitListener}. One advice outside the application's own sees
 * what becomes of the message, and one inside sees each attempt that a retry advice makes.
 */
public final class RabbitOutcomes {
  /** What the container's default error handler rejects for good. */
  private static final Pattern FATAL =
      Pattern.compile(
          "AmqpRejectAndDontRequeueException|MessageConversionException|MethodArgument(NotValid|TypeMismatch|Resolution)Exception|NoSuchMethodException|ClassCastException");

  /** How a queue's container settles its messages. */
  private record Settling(AcknowledgeMode mode, boolean requeues) {}

  private final ListableBeanFactory beans;
  private final OutcomeReporter reporter;
  private final Map<String, Settling> byQueue = new ConcurrentHashMap<>();
  private static final ThreadLocal<@Nullable RabbitDelivery> CURRENT = new ThreadLocal<>();

  private RabbitOutcomes(ListableBeanFactory beans, OutcomeReporter reporter) {
    this.beans = beans;
    this.reporter = reporter;
  }

  public static void install(
      Instrumentation instrumentation, ListableBeanFactory beans, OutcomeReporter reporter) {
    RabbitOutcomes outcomes = new RabbitOutcomes(beans, reporter);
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
    Settling settling = byQueue.computeIfAbsent(delivery.queue(), this::settling);
    boolean manual = settling.mode().isManual();
    if (manual) {
      arguments[0] = delivery.watching(requireNonNull(arguments[0]));
    }
    CURRENT.set(delivery);
    try {
      Object result = call.proceed();
      // A retry advice returns normally when it has given up, and has handed the message on.
      if (!manual || delivery.hasFailed()) {
        delivery.end(delivery.hasFailed() ? Outcome.Result.FAILED : Outcome.Result.SUCCESS);
      }
      return result;
    } catch (Throwable e) {
      delivery.failed(e);
      delivery.end(comesAgain(settling, e) ? Outcome.Result.RETRY : Outcome.Result.FAILED);
      throw e;
    } finally {
      CURRENT.remove();
    }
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

  private static boolean comesAgain(Settling settling, Throwable failure) {
    boolean fatal =
        Causes.of(failure).stream()
            .map(cause -> cause.getClass().getSimpleName())
            .anyMatch(FATAL.asMatchPredicate());
    return !fatal
        && settling.mode() != AcknowledgeMode.NONE
        && (settling.requeues()
            || settling.mode().isManual()
            || Causes.find(failure, ImmediateRequeueAmqpException.class).isPresent());
  }

  private Settling settling(String queue) {
    return beans.getBeanProvider(RabbitListenerEndpointRegistry.class).stream()
        .flatMap(registry -> registry.getListenerContainers().stream())
        .filter(AbstractMessageListenerContainer.class::isInstance)
        .map(AbstractMessageListenerContainer.class::cast)
        .filter(container -> Arrays.asList(container.getQueueNames()).contains(queue))
        .map(
            container ->
                new Settling(
                    container.getAcknowledgeMode(),
                    !Boolean.FALSE.equals(PrivateFields.read(container, "defaultRequeueRejected"))))
        .findFirst()
        .orElse(new Settling(AcknowledgeMode.AUTO, true));
  }
}
