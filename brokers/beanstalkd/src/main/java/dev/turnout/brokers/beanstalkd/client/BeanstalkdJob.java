package dev.turnout.brokers.beanstalkd.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.messages.Message;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job with all that a producer can set, except its delay, which has passed.
 *
 * @param id on the server that delivered it; 0 for a job from elsewhere
 * @param ttrSeconds how long a consumer may hold it
 */
public record BeanstalkdJob(long id, byte[] body, long priority, long ttrSeconds)
    implements Message {
  /** The defaults of Pheanstalk, the client that Laravel and Symfony use. */
  private static final long USUAL_PRIORITY = 1024;

  private static final long USUAL_TTR_SECONDS = 60;
  private static final byte VERSION = 1;
  private static final int METADATA_BYTES = 1 + 2 * Long.BYTES;

  /** Jobs have no headers, so only the body of a message from elsewhere is kept. */
  public static BeanstalkdJob of(Message message) {
    return message instanceof BeanstalkdJob own ? own : restore(message.body(), new byte[0]);
  }

  static BeanstalkdJob described(long id, byte[] body, BeanstalkdStats stats)
      throws ProtocolException {
    return new BeanstalkdJob(id, body, stats.number("pri"), stats.number("ttr"));
  }

  public BeanstalkdJob withBody(byte[] other) {
    return new BeanstalkdJob(id, other, priority, ttrSeconds);
  }

  /** The command that releases this job back into its tube. */
  public String release(long delaySeconds) {
    return "release " + id + " " + priority + " " + delaySeconds;
  }

  public static BeanstalkdJob restore(byte[] body, byte[] metadata) {
    if (metadata.length == 0) {
      return new BeanstalkdJob(0, body, USUAL_PRIORITY, USUAL_TTR_SECONDS);
    }
    ByteBuffer fields = ByteBuffer.wrap(metadata);
    if (metadata.length != METADATA_BYTES || fields.get() != VERSION) {
      throw new BrokerException("This stored message did not come from beanstalkd.");
    }
    return new BeanstalkdJob(0, body, fields.getLong(), fields.getLong());
  }

  @Override
  public byte[] metadata() {
    return ByteBuffer.allocate(METADATA_BYTES)
        .put(VERSION)
        .putLong(priority)
        .putLong(ttrSeconds)
        .array();
  }

  @Override
  public Map<String, String> properties() {
    return Map.of("priority", Long.toString(priority), "ttr", Long.toString(ttrSeconds));
  }

  @Override
  public @Nullable String property(String name) {
    return name.equals("priority") || name.equals("ttr") ? properties().get(name) : null;
  }
}
