package dev.turnout.brokers.rabbitmq.internal;

import dev.turnout.brokers.BrokerException;
import java.io.IOException;

/**
 * Checks, without I/O, that amqp-client's impl classes still behave as this package expects. If
 * they did not, messages could lose their properties unnoticed.
 */
public final class AmqpClientCheck {
  private AmqpClientCheck() {}

  /** Call it before the first connection. It throws for the operator if the client differs. */
  public static void verify() {
    try {
      RabbitConnector.selfTest();
      RawFrameHandler.selfTest();
    } catch (IOException | ReflectiveOperationException | LinkageError | RuntimeException e) {
      throw BrokerException.needsOperator(
          "Turnout was built for another version of amqp-client (%s). Use the version that turnout-broker-rabbitmq depends on."
              .formatted(e),
          e);
    }
  }
}
