package dev.turnout.spring.shadow;

import dev.turnout.spring.support.Classes;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.AnonymousQueue;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.kafka.core.KafkaAdmin;

/**
 * Keeps a shadow from changing a broker's queues and topics. Declaring does nothing, since many
 * applications declare as they start. Deleting is refused.
 */
public final class ShadowAdmins {
  private ShadowAdmins() {}

  public static void install(Instrumentation instrumentation) {
    if (Classes.exists("org.springframework.amqp.rabbit.core.RabbitAdmin")) {
      Rabbit.install(instrumentation);
    }
    if (Classes.exists("org.springframework.kafka.core.KafkaAdmin")) {
      Kafka.install(instrumentation);
    }
  }

  private static @Nullable Object withoutChanges(MethodInvocation call, String bean)
      throws Throwable {
    String method = call.getMethod().getName();
    if (method.matches("(delete|purge|remove)\\w+")) {
      throw new ShadowRefusal("call " + method + " through " + bean);
    }
    return method.matches("initialize|declare\\w+|createOrModifyTopics") ? null : call.proceed();
  }

  /** A class of its own, as is Kafka, so that it loads only if the application has the library. */
  private static final class Rabbit {
    static void install(Instrumentation instrumentation) {
      // It would otherwise declare everything on each new connection.
      instrumentation.prepare(
          RabbitAdmin.class,
          (admin, name) -> {
            admin.setAutoStartup(false);
            return admin;
          });
      instrumentation.clients(
          AmqpAdmin.class,
          (admin, name) ->
              Proxies.around(
                  admin,
                  call ->
                      switch (call.getMethod().getName()) {
                        case "declareQueue" -> declared(call.getArguments());
                        case "getRabbitTemplate" ->
                            instrumentation.cover(((RabbitAdmin) admin).getRabbitTemplate(), name);
                        default -> withoutChanges(call, name);
                      }));
    }

    /** The name of the given queue, or without one a queue whose name the broker would choose. */
    private static Object declared(@Nullable Object[] arguments) {
      return arguments.length > 0 && arguments[0] instanceof Queue queue
          ? queue.getName()
          : new AnonymousQueue();
    }
  }

  private static final class Kafka {
    static void install(Instrumentation instrumentation) {
      instrumentation.clients(
          KafkaAdmin.class,
          (admin, name) -> {
            // Its initialize is final, and so is stopped by leaving it no topics.
            admin.setCreateOrModifyTopic(topic -> false);
            return Proxies.around(admin, call -> withoutChanges(call, name));
          });
    }
  }
}
