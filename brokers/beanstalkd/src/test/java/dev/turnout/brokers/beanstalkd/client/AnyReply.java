package dev.turnout.brokers.beanstalkd.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.ProtocolException;

/** What must hold for anything that a server answers. Jazzer can drive it, as its target class. */
public final class AnyReply {
  private interface Reading {
    void run() throws ProtocolException;
  }

  private AnyReply() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    BeanstalkdConnection.Reply reply = new BeanstalkdConnection.Reply(text);
    readOrRefused(() -> assertThat(reply.require("RESERVED").id()).isNotNegative());
    readOrRefused(() -> assertThat(reply.require("OK").bytes() + 2).isPositive());
    readOrRefused(() -> BeanstalkdJob.described(1, bytes, new BeanstalkdStats(text)));
  }

  /** Only this exception makes the caller drop the connection, whose replies are out of step. */
  private static void readOrRefused(Reading reading) {
    try {
      reading.run();
    } catch (ProtocolException refused) {
      assertThat(refused.getMessage()).matches("[\\w '-]+");
    }
  }
}
