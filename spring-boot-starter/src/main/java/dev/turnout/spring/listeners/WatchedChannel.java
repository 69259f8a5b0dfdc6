package dev.turnout.spring.listeners;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.turnout.worker.Outcome;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongPredicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;

/**
 * The channel of a listener that acknowledges or rejects messages itself. One call may settle many
 * deliveries, on any thread.
 */
final class WatchedChannel implements MethodInterceptor {
  final Object proxy;
  private final Queue<RabbitDelivery> unsettled = new ConcurrentLinkedQueue<>();

  WatchedChannel(Channel real) {
    ProxyFactory factory = new ProxyFactory(real);
    factory.addAdvice(this);
    proxy = factory.getProxy();
  }

  void add(RabbitDelivery delivery) {
    unsettled.removeIf(RabbitDelivery::isSettled);
    unsettled.add(delivery);
  }

  Optional<RabbitDelivery> find(long tag) {
    return unsettled.stream().filter(delivery -> delivery.has(tag)).findFirst();
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object result = call.proceed();
    String method = call.getMethod().getName();
    if (method.matches("basic(Ack|Nack|Reject)")) {
      settled(method, call.getArguments());
    }
    return result;
  }

  private void settled(String method, @Nullable Object[] arguments) {
    long named = (Long) requireNonNull(arguments[0]);
    boolean andEarlier = !method.equals("basicReject") && Boolean.TRUE.equals(arguments[1]);
    // In AMQP, the tag 0 then stands for every message so far.
    LongPredicate tags = tag -> andEarlier ? tag <= named || named == 0 : tag == named;
    boolean requeue = Boolean.TRUE.equals(arguments[arguments.length - 1]);
    for (RabbitDelivery delivery : unsettled) {
      if (method.equals("basicAck")) {
        delivery.acknowledged(tags);
      } else {
        delivery.end(requeue ? Outcome.Result.RETRY : Outcome.Result.FAILED, tags);
      }
    }
  }
}
