package dev.turnout.spring.shadow;

import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.spring.support.ApplicationCode;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.TurnoutSettings;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Refuses each outgoing connection that is not known to be harmless, on any thread and for any
 * client, from before the first bean until after the last.
 */
public final class ShadowFirewall implements AutoCloseable {
  /** What hands the application a connection that cannot commit. */
  private static final Pattern GUARDED_SQL =
      Pattern.compile(
          "dev\\.turnout\\.(worker\\.JobDatabase\\..*"
              + "|spring\\.jdbc\\.(JobDataSources\\.connect|InterceptedConnection\\..*))");

  private static final Pattern WORKER = Pattern.compile("dev\\.turnout\\.(?!spring\\.).*");

  /** The worker's frames are also below the callbacks that it runs when a job has failed. */
  private static final Pattern CALLBACK =
      Pattern.compile("dev\\.turnout\\.worker\\.CurrentJob\\..*");

  /** A pool is checked as it lends. On Windows, the JDK's pipes are sockets. */
  private static final Pattern IDLE =
      Pattern.compile("(com\\.zaxxer\\.hikari\\.pool\\.|sun\\.nio\\.ch\\.PipeImpl).*");

  private static final Pattern TELEMETRY =
      Pattern.compile(
          "(io\\.micrometer\\.(core\\.ipc|core\\.instrument\\.push|statsd|shaded)"
              + "|io\\.opentelemetry\\.exporter|io\\.prometheus|zipkin2"
              + "|ch\\.qos\\.logback|net\\.logstash\\.logback|org\\.apache\\.logging\\.log4j\\.core)\\..*");

  /** Whoever happens to start one of these, it goes on to work for everyone. */
  private static final Pattern SHARED_THREADS =
      Pattern.compile(
          "java\\.util\\.concurrent\\.(ForkJoinPool\\.createWorker|CompletableFuture\\$Delayer).*");

  private static final Pattern URL_HOST = Pattern.compile("//([^/:?,;]+)");

  /** Netty resolves names by itself. */
  private static final int DNS = 53;

  private final ApplicationCode application;
  private final Instrumentation instrumentation;
  private final Set<String> exempt;
  private final Set<String> collectors;
  private final Runnable removal;

  /** Drivers and the brokers' clients connect on threads that they start for that. */
  @SuppressWarnings("ThreadLocalUsage") // Each application has its own.
  private final ThreadLocal<Boolean> startedByTrusted =
      new InheritableThreadLocal<>() {
        @Override
        protected Boolean initialValue() {
          return false;
        }

        @Override
        protected Boolean childValue(Boolean parent) {
          return (isTrusted(parent) || ApplicationCode.isOnStack(IDLE))
              && !ApplicationCode.isOnStack(SHARED_THREADS);
        }
      };

  /** Call it before any bean exists. */
  public ShadowFirewall(
      ApplicationCode application, Instrumentation instrumentation, TurnoutSettings settings) {
    this.application = application;
    this.instrumentation = instrumentation;
    exempt = settings.exempt();
    collectors =
        settings.collectors().stream().map(ShadowFirewall::server).collect(Collectors.toSet());
    // Only a thread that has a value hands one on.
    startedByTrusted.set(false);
    removal = ConnectHooks.add(this::check);
  }

  private static String server(URI uri) {
    int usualPort = "https".equals(uri.getScheme()) ? 443 : 80;
    return uri.getHost() + ":" + (uri.getPort() < 0 ? usualPort : uri.getPort());
  }

  private void check(Object target) throws ConnectException, SQLException {
    if (isTrusted(startedByTrusted.get())) {
      return;
    }
    if (target instanceof HikariDataSource pool) {
      Matcher host = URL_HOST.matcher(String.valueOf(pool.getJdbcUrl()));
      if (!instrumentation.isExempt(pool) && !(host.find() && exempt.contains(host.group(1)))) {
        throw new SQLException("A shadow may not use a pool that it cannot guard. Make it a bean.");
      }
    } else if (target instanceof InetSocketAddress address) {
      String server = address.getHostString() + ":" + address.getPort();
      if (address.getPort() != DNS && !collectors.contains(server)) {
        checkSocket(address.getHostString());
      }
    } else if (target != null && target.getClass().getName().endsWith("DomainSocketAddress")) {
      checkSocket(target.toString());
    }
  }

  private void checkSocket(String host) throws ConnectException {
    if (!exempt.contains(host)
        && !ApplicationCode.isOnStack(IDLE)
        && !(ApplicationCode.isOnStack(TELEMETRY) && !isApplication())) {
      throw new ConnectException(new ShadowRefusal("connect to " + host).getMessage());
    }
  }

  private boolean isTrusted(boolean inherited) {
    return ApplicationCode.isOnStack(GUARDED_SQL)
        || ((inherited || ApplicationCode.isOnStack(WORKER)) && !isApplication());
  }

  private boolean isApplication() {
    return application.isCalling() || ApplicationCode.isOnStack(CALLBACK);
  }

  /** It stays while the JVM exits, since a client's own shutdown hook may send what it has kept. */
  @Override
  public void close() {
    if (!isExiting()) {
      removal.run();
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
