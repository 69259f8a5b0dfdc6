package dev.turnout.brokers.rabbitmq.client;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.rabbitmq.internal.RawFrameHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One open connection. It never reconnects, since delivery tags are valid on one channel only. */
public final class RabbitConnection implements AutoCloseable {
  private static final int CLOSE_MILLIS = 3000;

  private final Connection connection;
  private final RawFrameHandler frameHandler;
  private volatile @Nullable String alarm;

  /** Work on a channel. */
  public interface ChannelCall<T> {
    T on(Channel channel) throws IOException;
  }

  public RabbitConnection(Connection connection, RawFrameHandler frameHandler) {
    this.connection = connection;
    this.frameHandler = frameHandler;
    connection.addBlockedListener(reason -> alarm = reason, () -> alarm = null);
  }

  public RawFrameHandler frameHandler() {
    return frameHandler;
  }

  public boolean isOpen() {
    return connection.isOpen();
  }

  /** Why the broker has stopped reading from this connection, as a sentence; null if it has not. */
  @Nullable String alarm() {
    String reason = alarm;
    return reason == null || !isOpen()
        ? null
        : "RabbitMQ takes no messages until its resource alarm clears (" + reason + ").";
  }

  int frameLimitBytes() {
    return connection.getFrameMax();
  }

  public int serverMajorVersion() {
    return versionPart(1);
  }

  /** Whether quorum queues can delay retries, as they can from 4.3 on. */
  public boolean canDelayRetries() {
    return versionPart(1) > 4 || (versionPart(1) == 4 && versionPart(2) >= 3);
  }

  private int versionPart(int place) {
    String version = String.valueOf(connection.getServerProperties().get("version"));
    Matcher parts = Pattern.compile("(\\d+)[.](\\d+)").matcher(version);
    return parts.lookingAt() ? Integer.parseInt(parts.group(place)) : 0;
  }

  public Channel channel() throws IOException {
    return connection.openChannel().orElseThrow(() -> new IOException("no channel is free"));
  }

  /** Uses a channel of its own, since the broker answers most refusals by closing the channel. */
  public <T> T call(ChannelCall<T> call) throws IOException {
    try {
      Channel channel = channel();
      try {
        return call.on(channel);
      } finally {
        if (isOpen()) {
          channel.abort();
        }
      }
    } catch (ShutdownSignalException e) {
      throw new IOException(e);
    }
  }

  /**
   * Publishes an empty message that no queue can receive, to learn what this login may do.
   *
   * @throws IOException with the broker's refusal, or when no answer came within the wait
   */
  public void testPublish(EncodedProperties properties, Duration wait) throws IOException {
    call(
        channel -> {
          channel.confirmSelect();
          channel.basicPublish("", "", true, RawFrameHandler.verbatim(properties), new byte[0]);
          try {
            return channel.waitForConfirms(wait.toMillis());
          } catch (TimeoutException e) {
            close();
            throw new IOException(e);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
          }
        });
  }

  @Override
  public void close() {
    if (alarm() != null) {
      frameHandler.close();
    }
    // The client's own timeout does not cover writing the close frame.
    CompletableFuture.delayedExecutor(CLOSE_MILLIS, TimeUnit.MILLISECONDS)
        .execute(frameHandler::close);
    connection.abort(CLOSE_MILLIS);
  }
}
