package dev.turnout.brokers.rabbitmq.internal;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import com.rabbitmq.client.MissedHeartbeatException;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.DefaultExceptionHandler;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import com.rabbitmq.client.impl.SocketFrameHandlerFactory;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.common.DaemonThreads;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens one connection that uses a {@link RawFrameHandler}, trying the URL's hosts in turn. */
public final class RabbitConnector extends ConnectionFactory {
  public static final Duration CALL_TIMEOUT = Duration.ofSeconds(15);

  private static final Logger LOG = LoggerFactory.getLogger(RabbitConnector.class);

  /** Either end drops the connection after two or three missed heartbeats. */
  private static final int HEARTBEAT_SECONDS = 5;

  /** The timeout for each step of connecting, while other hosts are left to try. */
  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(3);

  /** When each host last failed. Those go last, or a frozen one would delay each connection. */
  private static final Map<Url.Host, Long> FAILED_AT = new ConcurrentHashMap<>();

  /** The most that a server's {@code max_message_size} can be. */
  private static final int LARGEST_BODY_BYTES = 512 << 20;

  private @Nullable RawFrameHandler frameHandler;

  private RabbitConnector() {}

  /**
   * @param purpose shown to operators, in the connection's name
   */
  public static RabbitConnection open(RabbitSettings settings, String purpose) {
    String name = "turnout " + settings.topology().route() + " " + purpose;
    Map<Url.Host, Long> failedAt = Map.copyOf(FAILED_AT);
    Iterator<Url.Host> hosts =
        settings.servers().stream()
            .sorted(Comparator.comparing(host -> failedAt.getOrDefault(host, Long.MIN_VALUE)))
            .iterator();
    BrokerException refusal = null;
    while (true) {
      Url.Host host = hosts.next();
      try {
        return new RabbitConnector()
            .connect(settings, name, host, hosts.hasNext() ? SHORT_TIMEOUT : CALL_TIMEOUT);
      } catch (ConfigException e) {
        throw BrokerException.needsOperator(String.valueOf(e.getMessage()), e);
      } catch (IOException | TimeoutException | ShutdownSignalException e) {
        FAILED_AT.put(host, System.nanoTime());
        BrokerException failure = RabbitErrors.connecting(settings, e);
        refusal = failure.needsOperator() ? failure : refusal;
        if (!hosts.hasNext()) {
          throw Objects.requireNonNullElse(refusal, failure);
        }
      }
    }
  }

  /** Fails if the client no longer has the methods through which our frame handler is put in. */
  static void selfTest() throws NoSuchMethodException {
    requireNonNull(ConnectionFactory.class.getDeclaredMethod("createFrameHandlerFactory"));
    requireNonNull(SocketFrameHandlerFactory.class.getMethod("create", Socket.class));
    new RabbitConnector().createFrameHandlerFactory();
  }

  private RabbitConnection connect(
      RabbitSettings settings, String name, Url.Host host, Duration stepTimeout)
      throws IOException, TimeoutException {
    configure(settings, name, (int) stepTimeout.toMillis());
    Connection connection =
        newConnection(new OnReadingThread(), List.of(new Address(host.name(), host.port())), name);
    FAILED_AT.remove(host);
    connection.addShutdownListener(
        signal -> {
          if (signal.getCause() instanceof MissedHeartbeatException) {
            FAILED_AT.put(host, System.nanoTime());
          }
        });
    return new RabbitConnection(connection, requireNonNull(frameHandler));
  }

  private void configure(RabbitSettings settings, String name, int timeoutMillis) {
    Url url = settings.url();
    setVirtualHost(settings.virtualHost());
    if (url.user() != null) {
      setUsername(url.user());
      setPassword(Objects.requireNonNullElse(url.password(), ""));
    }
    Tls tls = settings.tls();
    if (tls != null) {
      useSslProtocol(tls.context());
      enableHostnameVerification();
      if (tls.cert() != null && url.user() == null) {
        setSaslConfig(DefaultSaslConfig.EXTERNAL);
      }
    }
    setAutomaticRecoveryEnabled(false);
    setConnectionTimeout(timeoutMillis);
    setHandshakeTimeout(timeoutMillis * 2); // the client gives each step half
    setChannelRpcTimeout((int) CALL_TIMEOUT.toMillis());
    setRequestedHeartbeat(HEARTBEAT_SECONDS);
    setRequestedFrameMax(RawFrameHandler.LARGEST_FRAME_BYTES);
    setMaxInboundMessageBodySize(LARGEST_BODY_BYTES + 1);
    setThreadFactory(DaemonThreads.named(name));
    setExceptionHandler(
        new DefaultExceptionHandler() {
          // Callers report each failure in a sentence; the client would add a stack trace.
          @Override
          protected void log(String message, Throwable cause) {
            LOG.debug(message, cause);
          }
        });
  }

  @Override
  protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
    return new SocketFrameHandlerFactory(
        getConnectionTimeout(), getSocketFactory(), getSocketConfigurator(), isSSL()) {
      @Override
      public FrameHandler create(Socket socket) throws IOException {
        frameHandler = new RawFrameHandler(socket);
        return frameHandler;
      }
    };
  }

  /** Runs consumers on the reading thread, so that a blocked consumer stops the reading. */
  private static final class OnReadingThread extends ThreadPoolExecutor {
    OnReadingThread() {
      super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
    }

    @Override
    public void execute(Runnable work) {
      work.run();
    }
  }
}
