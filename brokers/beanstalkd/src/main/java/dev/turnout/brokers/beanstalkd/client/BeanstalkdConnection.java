package dev.turnout.brokers.beanstalkd.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.connections.Url;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Speaks beanstalkd's protocol. Commands are buffered until a reply is read, and replies come in
 * order, so many commands share one round trip. After a failure it may only be closed.
 */
public final class BeanstalkdConnection implements AutoCloseable {
  /** Small enough that the short replies fit the socket's buffer while commands are written. */
  static final int MOST_PIPELINED = 128;

  private static final byte[] END = {'\r', '\n'};
  private static final int MOST_LINE_BYTES = 256;

  /** The most that the server's {@code -z} can allow. */
  private static final int MOST_DATA_BYTES = 1 << 30;

  private final TimeoutSocket socket;
  private final byte[] line = new byte[MOST_LINE_BYTES];
  private @Nullable Tube used;

  /** A reply's first line. */
  public record Reply(String line) {
    public boolean is(String word) {
      return line.startsWith(word)
          && (line.length() == word.length() || line.charAt(word.length()) == ' ');
    }

    /** The id of the job that the reply is about. */
    public long id() throws ProtocolException {
      return number(line.indexOf(' ') + 1, Long.MAX_VALUE);
    }

    /** The length of the data that follows. */
    int bytes() throws ProtocolException {
      return (int) number(line.lastIndexOf(' ') + 1, MOST_DATA_BYTES);
    }

    private long number(int start, long most) throws ProtocolException {
      int end = line.indexOf(' ', start);
      try {
        long number = Long.parseLong(line, start, end < 0 ? line.length() : end, 10);
        if (number < 0 || number > most) {
          throw unexpected();
        }
        return number;
      } catch (NumberFormatException e) {
        throw unexpected();
      }
    }

    public Reply require(String... words) throws ProtocolException {
      for (String word : words) {
        if (is(word)) {
          return this;
        }
      }
      throw unexpected();
    }

    private ProtocolException unexpected() {
      return new ProtocolException(
          line.matches("[A-Z_]+")
              ? "it answered " + line
              : "it does not speak beanstalkd's protocol");
    }
  }

  public BeanstalkdConnection(Url.Host server) throws IOException {
    socket = TimeoutSocket.open(server);
  }

  /** What a peek or a reserve returns of a job. That includes neither its priority nor its TTR. */
  public record Body(long id, byte[] bytes) {}

  /** A job with its statistics. */
  public record JobWithStats(BeanstalkdJob job, BeanstalkdStats stats) {}

  public static BeanstalkdConnection using(Url.Host server, Tube tube) throws IOException {
    BeanstalkdConnection connection = new BeanstalkdConnection(server);
    try {
      connection.use(tube);
      return connection;
    } catch (IOException e) {
      connection.close();
      throw e;
    }
  }

  public static BrokerException failure(Url.Host server, IOException cause) {
    return new BrokerException(
        "Cannot use beanstalkd at %s:%d: %s."
            .formatted(server.name(), server.port(), cause.getMessage()),
        cause);
  }

  /** Waits for the answer: puts behind a {@code use} that failed would land in another tube. */
  public void use(Tube tube) throws IOException {
    if (!tube.equals(used)) {
      ask("use " + tube.name()).require("USING");
      used = tube;
    }
  }

  /** Does nothing to a job that is gone, or that another client has reserved. */
  public void delete(long id) throws IOException {
    ask("delete " + id).require("DELETED", "NOT_FOUND");
  }

  public void command(String text) throws IOException {
    socket.write(text.getBytes(US_ASCII));
    socket.write(END);
  }

  void put(BeanstalkdJob job, long delaySeconds) throws IOException {
    String settings = job.priority() + " " + delaySeconds + " " + job.ttrSeconds();
    command("put " + settings + " " + job.body().length);
    socket.write(job.body());
    socket.write(END);
  }

  public Reply ask(String text) throws IOException {
    command(text);
    return reply();
  }

  /** Whether the server has hung up, as it does on a restart. Call it only between commands. */
  boolean isStale() {
    try {
      return hasReply(Duration.ZERO);
    } catch (IOException closed) {
      return true;
    }
  }

  boolean hasReply(Duration wait) throws IOException {
    return socket.canRead(wait);
  }

  public Reply reply() throws IOException {
    for (int length = 0; length < line.length; length++) {
      line[length] = socket.read();
      if (line[length] == '\n' && length > 0) {
        return new Reply(new String(line, 0, length - 1, US_ASCII));
      }
    }
    return new Reply("").require();
  }

  private byte[] data(Reply reply) throws IOException {
    byte[] data = socket.read(reply.bytes());
    socket.skip(END.length);
    return data;
  }

  public void skipData(Reply reply) throws IOException {
    socket.skip(reply.bytes() + END.length);
  }

  /** Reads the reply to a stats command; null when there is no such job or tube. */
  private @Nullable BeanstalkdStats statsReply() throws IOException {
    Reply reply = reply().require("OK", "NOT_FOUND");
    return reply.is("OK") ? new BeanstalkdStats(new String(data(reply), US_ASCII)) : null;
  }

  public @Nullable BeanstalkdStats stats(String command) throws IOException {
    command(command);
    return statsReply();
  }

  public void watchOnly(String tube) throws IOException {
    ask("watch " + tube).require("WATCHING");
    if (!tube.equals("default")) {
      ask("ignore default").require("WATCHING");
    }
  }

  /** Null when there is no job. */
  public @Nullable JobWithStats peek(String command) throws IOException {
    while (true) {
      Reply reply = ask(command).require("FOUND", "NOT_FOUND");
      if (!reply.is("FOUND")) {
        return null;
      }
      for (JobWithStats found : describe(List.of(new Body(reply.id(), data(reply))))) {
        return found;
      }
    }
  }

  /** Reserves up to {@code most} ready jobs, in one round trip. */
  public List<Body> reserve(long most) throws IOException {
    for (int i = 0; i < most; i++) {
      command("reserve-with-timeout 0");
    }
    List<Body> jobs = new ArrayList<>();
    for (int i = 0; i < most; i++) {
      jobs.addAll(reserveReply());
    }
    return jobs;
  }

  /** Reads the reply to a reserve: one job, or none. */
  List<Body> reserveReply() throws IOException {
    Reply reply = reply().require("RESERVED", "TIMED_OUT", "DEADLINE_SOON");
    return reply.is("RESERVED") ? List.of(new Body(reply.id(), data(reply))) : List.of();
  }

  /** Fetches the jobs' statistics in one round trip, and leaves out jobs that no longer exist. */
  public List<JobWithStats> describe(List<Body> jobs) throws IOException {
    for (Body job : jobs) {
      command("stats-job " + job.id());
    }
    List<JobWithStats> found = new ArrayList<>();
    for (Body job : jobs) {
      BeanstalkdStats stats = statsReply();
      if (stats != null) {
        found.add(new JobWithStats(BeanstalkdJob.described(job.id(), job.bytes(), stats), stats));
      }
    }
    return found;
  }

  /** False when the job is gone, or reserved already. */
  public boolean reserveJob(long id) throws IOException {
    command("reserve-job " + id);
    return reserveJobReply();
  }

  /** Buries an unreserved job. Both commands go in one write, so a crash cannot split them. */
  public boolean bury(long id, long priority) throws IOException {
    command("reserve-job " + id);
    command("bury " + id + " " + priority);
    reserveJobReply();
    return reply().require("BURIED", "NOT_FOUND").is("BURIED");
  }

  private boolean reserveJobReply() throws IOException {
    Reply reply = reply();
    if (reply.is("UNKNOWN_COMMAND") || reply.is("BAD_FORMAT")) {
      throw new ProtocolException("it lacks reserve-job, which came with beanstalkd 1.12");
    }
    if (reply.require("RESERVED", "NOT_FOUND").is("RESERVED")) {
      skipData(reply);
    }
    return reply.is("RESERVED");
  }

  public long largestJobBytes() throws IOException {
    return Math.max(1, serverStats().number("max-job-size"));
  }

  public BeanstalkdStats serverStats() throws IOException {
    return requireNonNull(stats("stats"));
  }

  @Override
  public void close() {
    socket.close();
  }
}
