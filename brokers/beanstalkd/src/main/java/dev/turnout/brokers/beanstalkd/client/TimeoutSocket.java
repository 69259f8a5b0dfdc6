package dev.turnout.brokers.beanstalkd.client;

import dev.turnout.connections.Url;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;

/** A buffered socket on which writes time out as well as reads. One thread uses it at a time. */
final class TimeoutSocket implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int BUFFER_BYTES = 64 * 1024;

  private final SocketChannel channel;
  private final Selector selector;
  private final ByteBuffer in = ByteBuffer.allocate(BUFFER_BYTES).flip();
  private final ByteBuffer out = ByteBuffer.allocate(BUFFER_BYTES);

  private TimeoutSocket(SocketChannel channel, Selector selector) {
    this.channel = channel;
    this.selector = selector;
  }

  static TimeoutSocket open(Url.Host server) throws IOException {
    InetSocketAddress address = new InetSocketAddress(server.name(), server.port());
    if (address.isUnresolved()) {
      throw new UnknownHostException("unknown host");
    }
    SocketChannel channel = SocketChannel.open();
    try {
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      channel.socket().connect(address, (int) TIMEOUT.toMillis());
      channel.configureBlocking(false);
      return new TimeoutSocket(channel, Selector.open());
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  void write(byte[] bytes) throws IOException {
    for (int done = 0; done < bytes.length; ) {
      if (!out.hasRemaining()) {
        flush();
      }
      int count = Math.min(out.remaining(), bytes.length - done);
      out.put(bytes, done, count);
      done += count;
    }
  }

  void flush() throws IOException {
    out.flip();
    while (out.hasRemaining()) {
      if (channel.write(out) == 0 && !select(SelectionKey.OP_WRITE, TIMEOUT)) {
        throw timedOut();
      }
    }
    out.clear();
  }

  /** Whether data has arrived, or arrives within the wait. */
  boolean canRead(Duration wait) throws IOException {
    flush();
    return in.hasRemaining() || receive() || (select(SelectionKey.OP_READ, wait) && receive());
  }

  byte read() throws IOException {
    fill();
    return in.get();
  }

  byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      fill();
      int count = Math.min(in.remaining(), length - done);
      in.get(bytes, done, count);
      done += count;
    }
    return bytes;
  }

  void skip(int length) throws IOException {
    for (int left = length; left > 0; ) {
      fill();
      int count = Math.min(in.remaining(), left);
      in.position(in.position() + count);
      left -= count;
    }
  }

  private void fill() throws IOException {
    if (!in.hasRemaining() && !canRead(TIMEOUT)) {
      throw timedOut();
    }
  }

  private boolean receive() throws IOException {
    int count = channel.read(in.clear());
    in.flip();
    if (count < 0) {
      throw new EOFException("it closed the connection");
    }
    return count > 0;
  }

  private boolean select(int operation, Duration wait) throws IOException {
    channel.register(selector, operation);
    return !wait.isZero() && selector.select(key -> {}, Math.max(1, wait.toMillis())) > 0;
  }

  private static IOException timedOut() {
    return new SocketTimeoutException("no answer within " + TIMEOUT.toSeconds() + " s");
  }

  @Override
  public void close() {
    try (channel) {
      selector.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
