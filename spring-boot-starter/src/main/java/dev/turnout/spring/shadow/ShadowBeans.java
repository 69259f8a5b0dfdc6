package dev.turnout.spring.shadow;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;

/** Disables the beans through which a shadow would use production's brokers. */
public final class ShadowBeans {
  private static final Logger LOG = LoggerFactory.getLogger(ShadowBeans.class);

  /** Spring's projects for AMQP, Kafka, JMS, Pulsar, SQS and Cloud Stream all name them so. */
  private static final Pattern CONSUMER =
      Pattern.compile(
          ".*(Listener(Endpoint|Container)Registry|ListenerContainer|InputBindingLifecycle|StreamsBuilderFactoryBean)");

  private static final Pattern FACTORY = Pattern.compile(".*ListenerContainerFactory");

  private static final Pattern TRANSACTIONS =
      Pattern.compile("org\\.springframework\\..*\\.(Rabbit|Kafka|Jms)TransactionManager");

  private ShadowBeans() {}

  public static void install(Instrumentation instrumentation) {
    instrumentation.beans(
        SmartLifecycle.class,
        (bean, name) -> is(CONSUMER, bean) ? neverStarting(bean, name) : bean);
    instrumentation.beans(
        Object.class, (bean, name) -> is(FACTORY, bean) ? makingIdleContainers(bean, name) : bean);
    instrumentation.beans(
        Object.class,
        (bean, name) -> is(TRANSACTIONS, bean) ? BrokerlessTransactions.of(bean) : bean);
  }

  private static boolean is(Pattern typeName, Object bean) {
    return Stream.concat(
            Stream.<Class<?>>iterate(bean.getClass(), Objects::nonNull, Class::getSuperclass),
            ClassUtils.getAllInterfacesAsSet(bean).stream())
        .map(Class::getName)
        .anyMatch(typeName.asMatchPredicate());
  }

  /** A factory's containers are no beans, and the application can start each by itself. */
  private static Object makingIdleContainers(Object factory, String name) {
    return Proxies.around(
        factory,
        call -> {
          Object made = call.proceed();
          return made instanceof SmartLifecycle && is(CONSUMER, made)
              ? neverStarting(made, name)
              : made;
        });
  }

  private static Object neverStarting(Object bean, String name) {
    LOG.info("This is a shadow, so {} starts no listeners.", name);
    return Proxies.around(
        bean,
        call ->
            switch (call.getMethod().getName()) {
              case "isAutoStartup" -> false;
              // Kafka's start is final, so only the doStart that it calls comes here.
              case "start", "doStart" -> null;
              default -> call.proceed();
            });
  }
}
