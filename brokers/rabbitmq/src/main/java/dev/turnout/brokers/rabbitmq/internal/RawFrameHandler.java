package dev.turnout.brokers.rabbitmq.internal;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.WriteListener;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import dev.turnout.brokers.rabbitmq.client.EncodedProperties;
import dev.turnout.common.HeapBudget;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Replaces the client's frame handler, for two reasons. Publishes can share one socket write, which
 * spares the broker a wake-up for each. And properties bypass the client's decoding, which alters
 * binary ids and unsigned numbers, and drops the connection over a deeply nested header.
 */
public final class RawFrameHandler extends SocketFrameHandler {
  /** A publish with this listener stays in the buffer until the next flush. */
  public static final WriteListener BUFFERED = (written, cause) -> {};

  static final int LARGEST_FRAME_BYTES = 16 << 20;

  /** The class, weight and body size that come before the properties in a content header. */
  private static final int HEADER_PREFIX_BYTES = 12;

  private static final int BUFFER_BYTES = 128 << 10;
  private static final int LEAST_BUFFER_BYTES = 16 << 10;

  /** A read times out four times a heartbeat, and the client allows two heartbeats of silence. */
  private static final int MOST_SILENT_READS = 8;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;
  private EncodedProperties lastProperties = EncodedProperties.EMPTY;
  private int silentReads;
  private volatile Runnable caughtUp = () -> {};

  RawFrameHandler(Socket socket) throws IOException {
    super(socket);
    this.socket = socket;
    InputStream announcing =
        new FilterInputStream(socket.getInputStream()) {
          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            caughtUp.run();
            return super.read(buffer, offset, length);
          }
        };
    int buffer = Math.max(LEAST_BUFFER_BYTES, HeapBudget.bound(BUFFER_BYTES));
    in = new DataInputStream(new BufferedInputStream(announcing, buffer));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), buffer));
  }

  /** Passes a header through a socket in memory, and fails unless it comes back as it was. */
  static void selfTest() throws IOException, NoSuchMethodException {
    // An override that the client no longer calls would go unnoticed.
    requireNonNull(AMQP.BasicProperties.class.getMethod("toFrame", int.class, long.class));
    requireNonNull(SocketFrameHandler.class.getMethod("flush", WriteListener.class));
    HeaderTable headers = new HeaderTable(List.of(new HeaderTable.Entry("n", new byte[] {'b', 7})));
    try (Socket loop = new LoopSocket()) {
      RawFrameHandler handler = new RawFrameHandler(loop);
      handler.writeFrame(verbatim(EncodedProperties.EMPTY.with(headers)).toFrame(1, 0));
      handler.flush(null);
      handler.readFrame();
      if (!"7".equals(handler.deliveredProperties().headers().text("n"))) {
        throw new IOException("it alters headers");
      }
    }
  }

  /** An unconnected socket that reads what was written to it. */
  private static final class LoopSocket extends Socket {
    private final PipedInputStream in = new PipedInputStream();
    private final PipedOutputStream out;

    LoopSocket() throws IOException {
      out = new PipedOutputStream(in);
    }

    @Override
    public InputStream getInputStream() {
      return in;
    }

    @Override
    public OutputStream getOutputStream() {
      return out;
    }
  }

  /** Runs whenever all that was read has been handled, and the next read may have to wait. */
  public void whenCaughtUp(Runnable action) {
    caughtUp = action;
  }

  /** The properties of the message being delivered. Only the reading thread may ask. */
  public EncodedProperties deliveredProperties() {
    return lastProperties;
  }

  /** Properties that the client writes exactly as they are given. */
  public static AMQP.BasicProperties verbatim(EncodedProperties properties) {
    return new AMQP.BasicProperties() {
      @Override
      public Frame toFrame(int channel, long bodySize) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_PREFIX_BYTES + properties.bytes().length);
        header.putShort((short) getClassId()).putShort((short) 0).putLong(bodySize);
        return new Frame(AMQP.FRAME_HEADER, channel, header.put(properties.bytes()).flip());
      }
    };
  }

  /** The size of the frame that carries these properties. They cannot be split over two. */
  public static int frameBytes(EncodedProperties properties) {
    return 8 + HEADER_PREFIX_BYTES + properties.bytes().length;
  }

  @Override
  public @Nullable Frame readFrame() throws IOException {
    Frame frame = Frame.readFrom(in, () -> LARGEST_FRAME_BYTES);
    silentReads = frame == null ? silentReads + 1 : 0;
    if (silentReads > MOST_SILENT_READS) {
      close(); // the client now gives the connection up, and would wait for a writer that is stuck
    }
    if (frame == null || frame.getType() != AMQP.FRAME_HEADER) {
      return frame;
    }
    byte[] header = frame.getPayload();
    lastProperties =
        new EncodedProperties(Arrays.copyOfRange(header, HEADER_PREFIX_BYTES, header.length));
    byte[] bare = new byte[HEADER_PREFIX_BYTES + Short.BYTES];
    System.arraycopy(header, 0, bare, 0, HEADER_PREFIX_BYTES);
    return new Frame(AMQP.FRAME_HEADER, frame.getChannel(), bare);
  }

  @Override
  public synchronized void writeFrame(Frame frame) throws IOException {
    frame.writeTo(out);
  }

  @Override
  public void flush(@Nullable WriteListener listener) throws IOException {
    if (listener != BUFFERED) {
      synchronized (this) {
        out.flush();
      }
    }
  }

  /** Does not flush, so it also frees a thread that is stuck writing to a blocked broker. */
  @Override
  public void close() {
    try (Socket closing = socket) {
      closing.setSoLinger(true, SOCKET_CLOSING_TIMEOUT);
    } catch (IOException e) {
      LoggerFactory.getLogger(RawFrameHandler.class).debug("The socket was already closed", e);
    }
  }
}
