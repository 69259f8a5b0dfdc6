package dev.turnout.brokers.beanstalkd.client;

import dev.turnout.connections.Url;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A connection that opens on first use, and again after a failure or a restart. Thread-safe. */
public final class ReopeningConnection implements AutoCloseable {
  public interface Work<T> {
    T on(BeanstalkdConnection connection) throws IOException;
  }

  private final Url.Host server;
  private @Nullable BeanstalkdConnection connection;

  public ReopeningConnection(Url.Host server) {
    this.server = server;
  }

  /** Fails with {@link dev.turnout.brokers.BrokerException}. */
  public synchronized <T> T call(Work<T> work) {
    try {
      if (connection == null || connection.isStale()) {
        close();
        connection = new BeanstalkdConnection(server);
      }
      return work.on(connection);
    } catch (IOException e) {
      close();
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  @Override
  public synchronized void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
