package dev.turnout.spring.shadow;

import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.spring.support.ApplicationCode;
import dev.turnout.spring.support.TurnoutSettings;
import dev.turnout.worker.CurrentJob;
import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the connections of clients that the starter does not know, such as a vendor's SDK. The
 * JDK asks the default proxy selector before each HTTP request and before each blocking socket.
 * Once the beans exist, whatever is not known to be harmless is refused, on any thread.
 */
public final class ShadowFirewall extends ProxySelector implements AutoCloseable {
  /**
   * The worker, pools and drivers as they reconnect or log in, and what exports metrics, traces and
   * logs.
   */
  private static final Pattern INFRASTRUCTURE =
      Pattern.compile(
          "(dev\\.turnout\\.(?!spring\\.)\\w+|com\\.rabbitmq\\.client\\.impl\\.recovery"
              + "|org\\.apache\\.kafka\\.common\\.security"
              + "|com\\.zaxxer\\.hikari|org\\.postgresql|org\\.mariadb|com\\.mysql"
              + "|io\\.micrometer\\.core\\.(ipc|instrument\\.push)|io\\.opentelemetry\\.exporter|io\\.prometheus|zipkin2"
              + "|ch\\.qos\\.logback|org\\.apache\\.logging\\.log4j\\.core)\\..*");

  private final @Nullable ProxySelector usual = ProxySelector.getDefault();
  private final ApplicationCode application;
  private final Set<String> exempt;
  private final Set<String> collectors;
  private volatile boolean started;
  private volatile boolean closed;

  private ShadowFirewall(ApplicationCode application, TurnoutSettings settings) {
    this.application = application;
    exempt = settings.exempt();
    collectors =
        settings.collectors().stream().map(ShadowFirewall::server).collect(Collectors.toSet());
  }

  /** Call it before any client is built, since some keep the selector that they first see. */
  public static ShadowFirewall install(ApplicationCode application, TurnoutSettings settings) {
    ShadowFirewall firewall = new ShadowFirewall(application, settings);
    ProxySelector.setDefault(firewall);
    return firewall;
  }

  /** Call it when the beans exist, and before the first job. */
  public void started() {
    started = true;
  }

  private static String server(URI uri) {
    int usualPort = "https".equals(uri.getScheme()) ? 443 : 80;
    return uri.getHost() + ":" + (uri.getPort() < 0 ? usualPort : uri.getPort());
  }

  @Override
  public List<Proxy> select(URI uri) {
    String host = String.valueOf(uri.getHost());
    if (!closed && !exempt.contains(host) && !collectors.contains(server(uri)) && !mayConnect()) {
      throw new ShadowRefusal("connect to " + host);
    }
    return usual == null ? List.of(Proxy.NO_PROXY) : usual.select(uri);
  }

  private boolean mayConnect() {
    if (JobDataSources.isConnecting() || ApplicationCode.isStarting()) {
      return true;
    }
    // The worker's frames are also below the callbacks that it runs when a job has failed.
    return !application.isCalling()
        && !ApplicationCode.isOnStack(
            frame -> frame.getClassName().equals(CurrentJob.class.getName()))
        && (!started
            || ApplicationCode.isOnStack(
                frame -> INFRASTRUCTURE.matcher(frame.getClassName()).matches()));
  }

  @Override
  public void connectFailed(URI uri, SocketAddress address, IOException failure) {
    if (usual != null) {
      usual.connectFailed(uri, address, failure);
    }
  }

  /** It stays while the JVM exits, since a client's own shutdown hook may send what it has kept. */
  @Override
  public void close() {
    closed = !isExiting();
    if (closed && ProxySelector.getDefault() == this) {
      ProxySelector.setDefault(usual);
    }
  }

  private static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException e) {
      return true;
    }
  }
}
