package dev.turnout.brokers.beanstalkd.inspection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.Tube;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;

/** Keeps the latch's text as the first job of a tube that nothing watches. */
public record BeanstalkdLatch(String tube) {
  private static final String SUFFIX = ".turnout-latch";
  private static final int MOST_NAME_BYTES = 200;

  public static BeanstalkdLatch beside(Tube queue) {
    String name = queue.name();
    return new BeanstalkdLatch(
        (name.length() + SUFFIX.length() <= MOST_NAME_BYTES
                ? name
                : UUID.nameUUIDFromBytes(name.getBytes(US_ASCII)))
            + SUFFIX);
  }

  public Optional<String> read(BeanstalkdConnection connection) throws IOException {
    connection.ask("use " + tube).require("USING");
    return Optional.ofNullable(connection.peek("peek-ready"))
        .map(first -> new String(first.job().body(), US_ASCII));
  }

  /** Puts the new job before deleting older ones, so that no reader finds the tube empty. */
  public long write(BeanstalkdConnection connection, String text) throws IOException {
    connection.ask("use " + tube).require("USING");
    connection.command("put 0 0 1 " + text.length());
    long id = connection.ask(text).require("INSERTED").id();
    for (BeanstalkdConnection.JobWithStats first = connection.peek("peek-ready");
        first != null && first.stats().number("id") < id;
        first = connection.peek("peek-ready")) {
      connection.ask("delete " + first.stats().number("id")).require("DELETED", "NOT_FOUND");
    }
    return id;
  }
}
