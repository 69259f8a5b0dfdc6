package dev.turnout.brokers.redis.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Causes;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import io.vertx.core.Context;
import io.vertx.core.Future;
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
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A blocking connection to one server. Every failure is a {@link BrokerException}. */
final class RedisNodeConnection implements AutoCloseable {
  /** The role that a server reports. */
  enum Role {
    PRIMARY,
    REPLICA,
    /** Primary or replica: either redirects to the primary of a key. */
    CLUSTER_NODE,
    SENTINEL
  }

  private static final Logger LOG = LoggerFactory.getLogger(RedisNodeConnection.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** A shorter timeout, as a cluster keeps redirecting to a hung node until it replaces it. */
  private static final Duration CONNECT_AMONG_MANY = Duration.ofSeconds(5);

  private static final Map<Thread, CompletableFuture<?>> AWAITED = new ConcurrentHashMap<>();

  final Url.Host host;
  private final RedisEndpoint endpoint;
  private final Context loop = RedisEventLoops.next();
  private final Redis client;
  private final RedisConnection connection;

  RedisNodeConnection(RedisEndpoint endpoint, Url.Host host) {
    this.endpoint = endpoint;
    this.host = host;
    RedisOptions options = options();
    client =
        within(TIMEOUT, () -> Future.succeededFuture(Redis.createClient(loop.owner(), options)));
    try {
      connection =
          within(endpoint.servers().size() > 1 ? CONNECT_AMONG_MANY : TIMEOUT, client::connect);
    } catch (BrokerException e) {
      client.close();
      throw e;
    }
    connection.exceptionHandler(e -> LOG.debug("The connection to {} failed", endpoint, e));
  }

  /** For commands that never answer nil. */
  Response call(Request request) {
    return within(TIMEOUT, () -> connection.send(request));
  }

  /** Asks with HELLO, which no ACL can deny. A proxy without HELLO counts as a primary. */
  Role role() {
    Response hello;
    try {
      hello = call(Request.cmd(Command.HELLO, 2));
    } catch (BrokerException e) {
      if (RedisErrors.code(e).equals("ERR")) {
        return Role.PRIMARY;
      }
      throw e;
    }
    return switch (field(hello, "mode")) {
      case "sentinel" -> Role.SENTINEL;
      case "cluster" -> Role.CLUSTER_NODE;
      default -> field(hello, "role").equals("replica") ? Role.REPLICA : Role.PRIMARY;
    };
  }

  /** Throws if this server is a replica or a Sentinel, which cannot take a queue's commands. */
  Role requireWritable() {
    Role role = role();
    return switch (role) {
      case PRIMARY, CLUSTER_NODE -> role;
      case REPLICA ->
          throw new BrokerException("Redis at " + this + " is a replica, not the primary.");
      case SENTINEL ->
          throw BrokerException.needsOperator(
              this + " is a Sentinel; add ?" + RedisEndpoint.MASTER + "=NAME to the URL.", null);
    };
  }

  /** Finds a field in a reply of alternating names and values; empty when it is absent. */
  static String field(Response reply, String name) {
    for (int i = 0; i + 1 < reply.size(); i += 2) {
      if (String.valueOf(reply.get(i)).equals(name)) {
        return String.valueOf(reply.get(i + 1));
      }
    }
    return "";
  }

  private RedisOptions options() {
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
    return new RedisOptions()
        .setConnectionString(
            "%s://%s%s"
                .formatted(
                    endpoint.url().scheme(),
                    this,
                    endpoint.database() == 0 ? "" : "/" + endpoint.database()))
        .setClientId(false)
        .setUser(endpoint.url().user())
        .setPassword(endpoint.url().password())
        .setPreferredProtocolVersion(ProtocolVersion.RESP2)
        .setNetClientOptions(net);
  }

  /** Fails all waiting calls on out-of-memory: the client drops a reply without saying whose. */
  static void failAwaited(Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      AWAITED.values().forEach(answer -> answer.completeExceptionally(failure));
    }
  }

  /** Starts the call on this connection's loop, since Vert.x answers on the caller's context. */
  private <T> T within(Duration limit, Supplier<Future<T>> call) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    AWAITED.put(Thread.currentThread(), answer);
    try {
      loop.runOnContext(
          start ->
              Future.succeededFuture()
                  .compose(started -> call.get())
                  .onComplete(answer::complete, answer::completeExceptionally));
      return requireNonNull(answer.get(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException e) {
      throw RedisErrors.explain(endpoint, Causes.unwrap(e));
    } catch (RejectedExecutionException e) {
      throw RedisErrors.explain(endpoint, e);
    } catch (TimeoutException e) {
      throw RedisErrors.explain(
          endpoint, new IOException("no answer within " + limit.toSeconds() + " seconds"));
    } catch (InterruptedException e) {
      throw RedisErrors.interrupted(endpoint, e);
    } finally {
      AWAITED.remove(Thread.currentThread());
    }
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public String toString() {
    boolean bareIpv6 = host.name().contains(":") && !host.name().startsWith("[");
    return (bareIpv6 ? "[" + host.name() + "]" : host.name()) + ":" + host.port();
  }
}
