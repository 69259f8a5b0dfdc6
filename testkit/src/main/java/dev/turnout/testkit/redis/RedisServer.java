package dev.turnout.testkit.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Waits;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Redis from Debian's package, on loopback with an append-only file, and a client for it. */
public final class RedisServer implements RedisSetup, RedisProcess {
  private static final Vertx VERTX =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));

  private static @Nullable RedisServer shared;

  private final Path folder = Scratch.folder("redis");
  private final int port = Ports.free();
  private final List<String> command = new ArrayList<>(List.of("redis-server"));
  private Server process;
  private volatile Redis client;

  /** Starts a server of one's own, with more arguments for {@code redis-server}. */
  public RedisServer(String... arguments) {
    command.addAll(List.of("--bind", "127.0.0.1", "--port", Integer.toString(port)));
    command.addAll(List.of("--dir", folder.toString(), "--save", "", "--appendonly", "yes"));
    command.addAll(List.of(arguments));
    process = start();
    client = connect();
  }

  /** The one for this JVM, started on first use. It needs no password. */
  public static synchronized RedisServer shared() {
    if (shared == null) {
      shared = new RedisServer();
    }
    return shared;
  }

  private Server start() {
    Path log = folder.resolve(UUID.randomUUID() + ".log");
    Server started = Server.start(new ProcessBuilder(command), log);
    return started.awaitThat("Redis is ready", () -> started.log().contains("eady to accept"));
  }

  private Redis connect() {
    return Redis.createClient(
        VERTX,
        new RedisOptions()
            .setConnectionString(url())
            .setClientId(false)
            .setMaxWaitingHandlers(1_000_000)
            .setPreferredProtocolVersion(ProtocolVersion.RESP2));
  }

  public int port() {
    return port;
  }

  @Override
  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  @Override
  public RedisServer primary() {
    return this;
  }

  /** Arguments are byte arrays, or anything whose text is meant. */
  public static Request request(String name, Object... arguments) {
    Request request = Request.cmd(Command.create(name.toLowerCase(Locale.ROOT)));
    for (Object argument : arguments) {
      request.arg(argument instanceof byte[] bytes ? bytes : argument.toString().getBytes(UTF_8));
    }
    return request;
  }

  public @Nullable Response call(String name, Object... arguments) {
    return client.send(request(name, arguments)).await();
  }

  /** Sends the requests without waiting for each one's answer. */
  public List<Response> pipeline(List<Request> requests) {
    return requests.isEmpty() ? List.of() : client.batch(requests).await();
  }

  public long number(String name, Object... arguments) {
    return requireNonNull(call(name, arguments)).toLong();
  }

  /** An array's elements as text; none for nil. */
  public List<String> texts(String name, Object... arguments) {
    Response reply = call(name, arguments);
    return reply == null ? List.of() : reply.stream().map(Response::toString).toList();
  }

  /** One field of {@code INFO replication}; empty if there is none. */
  String replication(String field) {
    return String.valueOf(call("INFO", "replication"))
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  /** Starts a replica of this server, and returns once that has all its data. */
  public RedisServer replica() {
    call("CONFIG", "SET", "repl-diskless-sync", "no");
    RedisServer replica = new RedisServer("--replicaof", "127.0.0.1", Integer.toString(port));
    replica.catchUpWith(this);
    return replica;
  }

  /** Returns once this replica has all that was written to its primary. */
  public void catchUpWith(RedisServer primary) {
    Waits.forThat("the replica follows")
        .ignoreExceptions()
        .until(
            () ->
                replication("master_link_status").equals("up")
                    && replication("master_replid").equals(primary.replication("master_replid")));
    long written = Long.parseLong(primary.replication("master_repl_offset"));
    Waits.forThat("the replica has caught up")
        .ignoreExceptions()
        .until(() -> Long.parseLong(replication("master_repl_offset")) >= written);
  }

  @Override
  public synchronized void freeze() {
    process.signal("STOP");
  }

  @Override
  public synchronized void thaw() {
    process.signal("CONT");
  }

  @Override
  public synchronized void kill() {
    process.kill();
  }

  @Override
  public synchronized void restart() {
    process.stop();
    client.close().await();
    process = start();
    client = connect();
  }

  @Override
  public synchronized void close() {
    client.close().await();
    process.kill();
  }
}
