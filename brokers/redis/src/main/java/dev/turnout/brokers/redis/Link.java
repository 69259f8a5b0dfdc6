package dev.turnout.brokers.redis;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One blocking connection, opened when needed and dropped after a failure. Thread-safe. On a
 * cluster it follows redirections, which is enough because each call's keys share one slot.
 */
final class Link implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern MOVED = Pattern.compile("MOVED \\d+ (.*):(\\d+)");
  private static final int MOST_REDIRECTIONS = 3;

  private static final Map<Thread, CompletableFuture<?>> AWAITED = new ConcurrentHashMap<>();
  private static final Vertx VERTX =
      Vertx.vertx(
              new VertxOptions()
                  .setEventLoopPoolSize(2)
                  .setUseDaemonThread(true)
                  .setFileSystemOptions(
                      new FileSystemOptions().setClassPathResolvingEnabled(false)))
          .exceptionHandler(Link::failAwaited);

  private record Open(Url.Host host, Redis client, RedisConnection connection) {}

  private final Endpoint endpoint;
  private @Nullable Open open;
  private int nextServer;

  Link(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** For commands that never answer nil. */
  synchronized Response call(Request request) {
    try {
      for (int redirections = 0; ; redirections++) {
        Open current = open == null ? connectToAny() : open;
        try {
          return requireNonNull(within(current.connection().send(request)));
        } catch (ExecutionException e) {
          Matcher moved = MOVED.matcher(String.valueOf(Failures.cause(e).getMessage()));
          if (!moved.matches() || redirections == MOST_REDIRECTIONS) {
            throw e;
          }
          String name = moved.group(1).isEmpty() ? current.host().name() : moved.group(1);
          close();
          connect(new Url.Host(name, Integer.parseInt(moved.group(2))));
        }
      }
    } catch (ExecutionException e) {
      close();
      throw Failures.explain(endpoint, Failures.cause(e));
    }
  }

  Response call(Command command, Object... arguments) {
    return call(Request.cmd(command, arguments));
  }

  /** Null when the user lacks the right, or the server the memory. */
  @Nullable Response callIfAllowed(Request request) {
    try {
      return call(request);
    } catch (BrokerException e) {
      if (Set.of("NOPERM", "OOM").contains(Failures.code(e))) {
        return null;
      }
      throw e;
    }
  }

  private Open connectToAny() throws ExecutionException {
    List<Url.Host> servers = endpoint.servers();
    for (int tried = 1; ; tried++) {
      try {
        return connect(servers.get(Math.floorMod(nextServer++, servers.size())));
      } catch (ExecutionException e) {
        if (tried == servers.size()) {
          throw e;
        }
      }
    }
  }

  private Open connect(Url.Host host) throws ExecutionException {
    Redis client = Redis.createClient(VERTX, options(host));
    try {
      RedisConnection connection = requireNonNull(within(client.connect()));
      connection.exceptionHandler(e -> LOG.debug("The connection to {} failed", endpoint, e));
      open = new Open(host, client, connection);
      return open;
    } catch (ExecutionException e) {
      client.close();
      throw e;
    }
  }

  private RedisOptions options(Url.Host host) {
    NetClientOptions net =
        new NetClientOptions()
            .setConnectTimeout((int) TIMEOUT.toMillis())
            .setTcpKeepAlive(true)
            .setHostnameVerificationAlgorithm("HTTPS");
    Tls tls = endpoint.tls();
    if (tls != null) {
      net.setSsl(true).setTrustOptions(TrustOptions.wrap(tls.trustManagers()));
      net.setKeyCertOptions(KeyCertOptions.wrap(tls.keyManagers()));
    }
    boolean bareIpv6 = host.name().contains(":") && !host.name().startsWith("[");
    return new RedisOptions()
        .setConnectionString(
            "%s://%s:%s%s"
                .formatted(
                    endpoint.url().scheme(),
                    bareIpv6 ? "[" + host.name() + "]" : host.name(),
                    host.port(),
                    endpoint.database() == 0 ? "" : "/" + endpoint.database()))
        .setClientId(false)
        .setUser(endpoint.url().user())
        .setPassword(endpoint.url().password())
        .setPreferredProtocolVersion(ProtocolVersion.RESP2)
        .setNetClientOptions(net);
  }

  /** The client drops a reply that does not fit in the heap, and does not say whose it was. */
  private static void failAwaited(Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      AWAITED.values().forEach(answer -> answer.completeExceptionally(failure));
    } else {
      LOG.debug("The Redis client failed", failure);
    }
  }

  private static <T> @Nullable T within(Future<T> future) throws ExecutionException {
    CompletableFuture<T> answer = future.toCompletionStage().toCompletableFuture();
    AWAITED.put(Thread.currentThread(), answer);
    try {
      return answer.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new ExecutionException(
          new IOException("no answer within " + TIMEOUT.toSeconds() + " seconds"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ExecutionException(new IOException("the wait was interrupted", e));
    } finally {
      AWAITED.remove(Thread.currentThread());
    }
  }

  @Override
  public synchronized void close() {
    if (open != null) {
      open.client().close();
      open = null;
    }
  }
}
