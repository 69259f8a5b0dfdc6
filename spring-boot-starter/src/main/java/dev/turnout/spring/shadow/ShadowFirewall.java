package dev.turnout.spring.shadow;

import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.spring.support.ApplicationCode;
import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the connections of clients that the starter does not know, such as a vendor's SDK. The
 * JDK asks the default proxy selector before each HTTP request and before each blocking socket.
 */
public final class ShadowFirewall extends ProxySelector implements AutoCloseable {
  private final @Nullable ProxySelector usual = ProxySelector.getDefault();
  private final ApplicationCode application;
  private final Set<String> exempt;
  private volatile boolean closed;

  private ShadowFirewall(ApplicationCode application, Set<String> exempt) {
    this.application = application;
    this.exempt = exempt;
  }

  /** Call it before any client is built, since some keep the selector that they first see. */
  public static ShadowFirewall install(ApplicationCode application, Set<String> exempt) {
    ShadowFirewall firewall = new ShadowFirewall(application, exempt);
    ProxySelector.setDefault(firewall);
    return firewall;
  }

  @Override
  public List<Proxy> select(URI uri) {
    String host = String.valueOf(uri.getHost());
    if (!closed
        && !exempt.contains(host)
        && application.isCalling()
        && !ApplicationCode.isStartingOrStopping()
        && !JobDataSources.isConnecting()) {
      throw new ShadowRefusal("connect to " + host);
    }
    return usual == null ? List.of(Proxy.NO_PROXY) : usual.select(uri);
  }

  @Override
  public void connectFailed(URI uri, SocketAddress address, IOException failure) {
    if (usual != null) {
      usual.connectFailed(uri, address, failure);
    }
  }

  @Override
  public void close() {
    closed = true;
    if (ProxySelector.getDefault() == this) {
      ProxySelector.setDefault(usual);
    }
  }
}
