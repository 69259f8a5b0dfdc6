package dev.turnout.brokers.beanstalkd.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.ProtocolException;
import java.util.stream.Stream;

/** What must hold for anything that a server answers. Jazzer can drive it, as its target class. */
public final class AnyReply {
  private interface Reading {
    void run() throws ProtocolException;
  }

  private AnyReply() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    isRefused(bytes);
  }

  /** Whether every way of reading it is refused. */
  public static boolean isRefused(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    BeanstalkdConnection.Reply reply = new BeanstalkdConnection.Reply(text);
    return Stream.<Reading>of(
            () -> assertThat(reply.require("RESERVED").id()).isNotNegative(),
            () -> assertThat(reply.require("OK").bytes() + 2).isPositive(),
            () -> BeanstalkdJob.described(1, bytes, new BeanstalkdStats(text)))
        .filter(reading -> !refuses(reading))
        .toList()
        .isEmpty();
  }

  /** Only this exception makes the caller drop the connection, whose replies are out of step. */
  private static boolean refuses(Reading reading) {
    try {
      reading.run();
      return false;
    } catch (ProtocolException refused) {
      assertThat(refused.getMessage()).matches("[\\w '-]+");
      return true;
    }
  }
}
