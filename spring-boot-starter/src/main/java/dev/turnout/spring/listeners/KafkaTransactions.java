package dev.turnout.spring.listeners;

import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Watches a container's transactions for one that does not commit. If Kafka has fenced it, the
 * container only logs that: it calls no error handler, and does not move the consumer back.
 */
final class KafkaTransactions {
  private KafkaTransactions() {}

  static void watch(MessageListenerContainer container, Supplier<KafkaDeliveries> deliveries) {
    BeanWrapperImpl properties = new BeanWrapperImpl(container.getContainerProperties());
    for (String name : List.of("kafkaAwareTransactionManager", "transactionManager")) {
      Object manager = properties.getPropertyValue(name);
      if (manager != null) {
        // By its interfaces, since a manager's commit and rollback are final.
        ProxyFactory proxy = new ProxyFactory(manager);
        proxy.addAdvice((MethodInterceptor) call -> proceed(call, deliveries.get().latest()));
        properties.setPropertyValue(name, proxy.getProxy());
      }
    }
  }

  private static @Nullable Object proceed(MethodInvocation call, @Nullable KafkaDelivery delivery)
      throws Throwable {
    String method = call.getMethod().getName();
    if (delivery != null && method.equals("rollback")) {
      delivery.uncommitted(true);
    }
    try {
      return call.proceed();
    } catch (RuntimeException e) {
      if (delivery != null && method.equals("commit")) {
        delivery.failed(e);
        delivery.uncommitted(true);
      }
      throw e;
    }
  }
}
