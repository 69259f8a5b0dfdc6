package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.util.Optional;
import java.util.UUID;

/** Keeps the latch's text as the first job of a tube that nothing watches. */
record TubeLatch(String tube) {
  private static final String SUFFIX = ".turnout-latch";
  private static final int MOST_NAME_BYTES = 200;

  static TubeLatch beside(Tube queue) {
    String name = queue.name();
    return new TubeLatch(
        (name.length() + SUFFIX.length() <= MOST_NAME_BYTES
                ? name
                : UUID.nameUUIDFromBytes(name.getBytes(US_ASCII)))
            + SUFFIX);
  }

  Optional<String> read(Connection connection) throws IOException {
    connection.ask("use " + tube).require("USING");
    return Optional.ofNullable(connection.peek("peek-ready"))
        .map(first -> new String(first.job().body(), US_ASCII));
  }

  /** Puts the new job before deleting older ones, so that no reader finds the tube empty. */
  long write(Connection connection, String text) throws IOException {
    connection.ask("use " + tube).require("USING");
    connection.command("put 0 0 1 " + text.length());
    long id = connection.ask(text).require("INSERTED").id();
    for (Connection.Found first = connection.peek("peek-ready");
        first != null && first.stats().number("id") < id;
        first = connection.peek("peek-ready")) {
      connection.ask("delete " + first.stats().number("id")).require("DELETED", "NOT_FOUND");
    }
    return id;
  }
}
