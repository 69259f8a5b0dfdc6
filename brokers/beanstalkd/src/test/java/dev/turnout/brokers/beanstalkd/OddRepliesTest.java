package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.beanstalkd.client.AnyReply;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OddRepliesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "RESERVED",
        "RESERVED x 1",
        "OK -1",
        "OK 2147483647",
        "\npri: 1",
        "\npri: x\nttr: 1\n"
      })
  void endTheConnection(String reply) {
    assertThat(AnyReply.isRefused(reply.getBytes(UTF_8))).isTrue();
  }
}
