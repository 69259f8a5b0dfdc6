package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.beanstalkd.client.AnyReply;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OddRepliesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"RESERVED", "RESERVED x 1", "OK -1", "OK 2147483647", "\npri: 1", "\npri: x\n"})
  void areReadOrEndTheConnection(String reply) {
    AnyReply.fuzzerTestOneInput(reply.getBytes(UTF_8));
  }
}
