package dev.turnout.brokers.beanstalkd.inspection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.ReopeningConnection;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.inspection.LatchSlot;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the latch's text as the first job of a tube that nothing watches. */
public record BeanstalkdLatch(ReopeningConnection connection, Tube tube) implements LatchSlot {
  @Override
  public @Nullable String read() {
    return connection
        .call(this::first)
        .map(first -> new String(first.body(), US_ASCII))
        .orElse(null);
  }

  @Override
  public void write(String text) {
    connection.call(open -> replace(open, text));
  }

  /** Beanstalkd has no logins. */
  @Override
  public void check() {}

  /** Puts the new job before deleting older ones, so that no reader finds the tube empty. */
  private long replace(BeanstalkdConnection open, String text) throws IOException {
    open.use(tube);
    open.command("put 0 0 1 " + text.length());
    long id = open.ask(text).require("INSERTED").id();
    for (var old = first(open); old.isPresent() && old.get().id() < id; old = first(open)) {
      open.delete(old.get().id());
    }
    return id;
  }

  private Optional<BeanstalkdJob> first(BeanstalkdConnection open) throws IOException {
    open.use(tube);
    return Optional.ofNullable(open.peek("peek-ready")).map(BeanstalkdConnection.JobWithStats::job);
  }
}
