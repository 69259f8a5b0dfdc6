package dev.turnout.brokers.rabbitmq.internal;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.BrokerException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AmqpClientCheckTest {
  @Test
  void acceptsTheClientThatTurnoutComesWith() {
    assertThatCode(AmqpClientCheck::verify).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SocketFrameHandler", "SocketFrameHandlerFactory", "Frame", "ValueReader"})
  void namesTheLibraryWhenAClassIsMissing(String missing) throws Exception {
    URL classes = AmqpClientCheck.class.getProtectionDomain().getCodeSource().getLocation();
    ClassLoader others =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("com.rabbitmq.client.impl." + missing)
                || name.startsWith("dev.turnout.brokers.rabbitmq.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    try (URLClassLoader afresh = new URLClassLoader(new URL[] {classes}, others)) {
      Method verify = afresh.loadClass(AmqpClientCheck.class.getName()).getMethod("verify");

      assertThatThrownBy(() -> verify.invoke(null))
          .cause()
          .isInstanceOf(BrokerException.class)
          .hasMessageContaining("another version of amqp-client");
    }
  }
}
