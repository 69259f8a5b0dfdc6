package dev.turnout.spring.listeners;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.Causes;
import dev.turnout.spring.support.Classes;
import java.lang.reflect.Method;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.util.ReflectionUtils;

/**
 * How a container settles its messages. It asks the code that the container will ask, by
 * reflection, since Spring AMQP 4.1 moved that to another package.
 *
 * @param fatal the error handler's {@code FatalExceptionStrategy}, if it has one
 */
record RabbitSettling(AcknowledgeMode mode, boolean requeues, @Nullable Object fatal) {
  static final RabbitSettling USUAL = new RabbitSettling(AcknowledgeMode.AUTO, true, null);

  private static final Log LOG = LogFactory.getLog(RabbitSettling.class);
  private static final Class<?> UTILITIES =
      Classes.find("org.springframework.amqp.listener.ContainerUtils")
          .or(() -> Classes.find("org.springframework.amqp.rabbit.listener.support.ContainerUtils"))
          .orElseThrow();

  static RabbitSettling of(AbstractMessageListenerContainer container) {
    Object errorHandler = PrivateFields.read(container, "errorHandler");
    return new RabbitSettling(
        container.getAcknowledgeMode(),
        !Boolean.FALSE.equals(PrivateFields.read(container, "defaultRequeueRejected")),
        errorHandler == null ? null : PrivateFields.read(errorHandler, "exceptionStrategy"));
  }

  boolean comesAgain(Throwable failure) {
    if (mode == AcknowledgeMode.NONE
        || Causes.find(failure, ImmediateAcknowledgeAmqpException.class).isPresent()
        || (fatal != null
            && ask(fatal, method(fatal.getClass(), "isFatal", Throwable.class), failure))) {
      return false;
    }
    // In manual mode the container leaves the message unacknowledged, unless it is told otherwise.
    return (mode.isManual()
            && !ask(null, method(UTILITIES, "isRejectManual", Throwable.class), failure))
        || ask(
            null,
            method(UTILITIES, "shouldRequeue", boolean.class, Throwable.class, Log.class),
            requeues,
            failure,
            LOG);
  }

  private static Method method(Class<?> type, String name, Class<?>... parameters) {
    Method method = requireNonNull(ReflectionUtils.findMethod(type, name, parameters));
    ReflectionUtils.makeAccessible(method);
    return method;
  }

  private static boolean ask(@Nullable Object target, Method method, Object... arguments) {
    return Boolean.TRUE.equals(ReflectionUtils.invokeMethod(method, target, arguments));
  }
}
