package dev.turnout.spring.shadow;

import com.zaxxer.hikari.HikariDataSource;
import dev.turnout.connections.ConfigException;
import dev.turnout.spring.support.ApplicationCode;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.TurnoutSettings;
import java.lang.reflect.Method;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.SQLException;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.SpringProxy;
import org.springframework.util.ReflectionUtils;

/**
 * Refuses each outgoing connection that is not known to be harmless, on any thread and for any
 * client, from before the first bean until the process ends.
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

  private static final Pattern LENDING = Pattern.compile("get\\w*Connection\\w*");

  /** Its {@code connect} declares no IOException. */
  private static final Pattern ASYNCHRONOUS =
      Pattern.compile("sun\\.nio\\.ch\\.AsynchronousSocketChannelImpl\\.connect");

  private static final Pattern URL_HOST = Pattern.compile("//([^/:?,;]+)");

  /** Netty resolves names by itself. */
  private static final int DNS = 53;

  /** What removes the checks of applications that have stopped. */
  private static final Queue<Runnable> CLOSED = new ConcurrentLinkedQueue<>();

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
          return (isTrusted(parent) || isIdle()) && !ApplicationCode.isOnStack(SHARED_THREADS);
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
    try {
      removal = ConnectHooks.add(this::check);
    } catch (Exception | LinkageError e) {
      throw new ConfigException(
          "A shadow cannot guard this JVM's connections. It needs a HotSpot JVM with the modules java.instrument, jdk.management and jdk.jfr, a temporary folder that it can write to, and -XX:+EnableDynamicAgentLoading.",
          e);
    }
  }

  private static String server(URI uri) {
    int usualPort = "https".equals(uri.getScheme()) ? 443 : 80;
    return uri.getHost() + ":" + (uri.getPort() < 0 ? usualPort : uri.getPort());
  }

  private void check(@Nullable Object target) throws ConnectException, SQLException {
    if (target == null || isTrusted(startedByTrusted.get())) {
      return;
    }
    if (target instanceof DataSource pool) {
      checkPool(pool);
    } else if (target instanceof InetSocketAddress address) {
      String server = address.getHostString() + ":" + address.getPort();
      if (address.getPort() != DNS && !collectors.contains(server)) {
        checkSocket(address.getHostString());
      }
    } else if (target.getClass().getName().endsWith("DomainSocketAddress")) {
      checkSocket(target.toString());
    } else {
      // One of Netty's datagrams, by reflection since Netty may have been renamed.
      Method recipient = ReflectionUtils.findMethod(target.getClass(), "recipient");
      if (recipient != null) {
        check(ReflectionUtils.invokeMethod(recipient, target));
      }
    }
  }

  private void checkPool(DataSource pool) throws SQLException {
    Matcher host =
        URL_HOST.matcher(
            pool instanceof HikariDataSource hikari ? String.valueOf(hikari.getJdbcUrl()) : "");
    if (!instrumentation.isExempt(pool) && !(host.find() && exempt.contains(host.group(1)))) {
      throw new SQLException("A shadow may not use a pool that it cannot guard. Make it a bean.");
    }
  }

  private void checkSocket(String host) throws ConnectException {
    if (exempt.contains(host) || isTelemetry() || isIdle()) {
      return;
    }
    ShadowRefusal refusal = new ShadowRefusal("connect to " + host);
    if (ApplicationCode.isOnStack(ASYNCHRONOUS)) {
      throw refusal;
    }
    throw new ConnectException(refusal.getMessage());
  }

  /** Threads do not inherit this, since an exporter may be the first to use a shared event loop. */
  private boolean isTelemetry() {
    return application.libraryFrames().stream()
        .anyMatch(frame -> TELEMETRY.matcher(frame.getClassName()).matches());
  }

  /** A data source that connects before it is asked to is a pool, which is checked from then on. */
  private boolean isIdle() {
    if (ApplicationCode.isOnStack(IDLE)) {
      return true;
    }
    return application.libraryFrames().stream()
        .filter(
            frame ->
                DataSource.class.isAssignableFrom(frame.getDeclaringClass())
                    && !SpringProxy.class.isAssignableFrom(frame.getDeclaringClass()))
        .reduce((inner, outer) -> outer)
        .filter(entry -> !LENDING.matcher(entry.getMethodName()).matches())
        .map(entry -> ConnectHooks.addPool(entry.getDeclaringClass()))
        .orElse(false);
  }

  private boolean isTrusted(boolean inherited) {
    return ApplicationCode.isOnStack(GUARDED_SQL)
        || ((inherited || ApplicationCode.isOnStack(WORKER)) && !isApplication());
  }

  private boolean isApplication() {
    return application.isCalling() || ApplicationCode.isOnStack(CALLBACK);
  }

  /** The check stays, since a client may yet send what it has kept, as in its shutdown hook. */
  @Override
  public void close() {
    CLOSED.add(removal);
  }

  /** Call when another application takes over the JVM, as in tests. */
  public static void removeClosed() {
    for (Runnable next = CLOSED.poll(); next != null; next = CLOSED.poll()) {
      next.run();
    }
  }
}
