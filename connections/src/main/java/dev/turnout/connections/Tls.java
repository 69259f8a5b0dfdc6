package dev.turnout.connections;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A route's {@code tls} section. The PEM files are read at each use, so a renewed certificate takes
 * effect at the next connection. A file that cannot be used throws {@link ConfigException}.
 *
 * @param ca the authorities to trust; null for the JVM's own
 * @param cert the client's certificate and its chain; null, like {@code key}, if it has none
 */
public record Tls(@Nullable Path ca, @Nullable Path cert, @Nullable Path key) {
  /**
   * Reads the section, without I/O.
   *
   * @param secureScheme the scheme that turns TLS on, such as {@code amqps}
   * @return null when the URL has another scheme
   */
  public static @Nullable Tls read(Options route, Url url, String secureScheme) {
    Options section = route.section("tls");
    Path ca = section.path("ca").orElse(null);
    Path cert = section.path("cert").orElse(null);
    Path key = section.path("key").orElse(null);
    if (!url.scheme().equals(secureScheme)) {
      if (ca != null || cert != null || key != null) {
        throw route.wrong(
            "tls", "has no effect on this broker URL; start the URL with " + secureScheme + "://");
      }
      return null;
    }
    if ((cert == null) != (key == null)) {
      throw route.wrong("tls", "needs both cert and key for a client certificate, or neither");
    }
    return new Tls(ca, cert, key);
  }

  /** Builds the context. The caller must still turn on host name verification. */
  public SSLContext context() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers().getKeyManagers(), trustManagers().getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw unusable(e);
    }
  }

  public TrustManagerFactory trustManagers() {
    try {
      KeyStore trusted = null;
      if (ca != null) {
        trusted = emptyStore();
        for (Certificate authority : PemFiles.certificates(ca)) {
          trusted.setCertificateEntry("ca-" + trusted.size(), authority);
        }
      }
      var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(trusted);
      return managers;
    } catch (GeneralSecurityException | IOException e) {
      throw unusable(e);
    }
  }

  /** Holds no key when the section names no client certificate. */
  public KeyManagerFactory keyManagers() {
    try {
      KeyStore store = emptyStore();
      char[] noPassword = {};
      if (cert != null && key != null) {
        Certificate[] chain = PemFiles.certificates(cert).toArray(Certificate[]::new);
        store.setKeyEntry("client", PemFiles.privateKey(key, chain[0]), noPassword, chain);
      }
      var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      managers.init(store, noPassword);
      return managers;
    } catch (GeneralSecurityException | IOException e) {
      throw unusable(e);
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  private static ConfigException unusable(Exception cause) {
    return new ConfigException("The tls files cannot be used: " + cause.getMessage() + ".", cause);
  }
}
