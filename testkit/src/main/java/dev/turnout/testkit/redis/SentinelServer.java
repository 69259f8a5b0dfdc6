package dev.turnout.testkit.redis;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import java.nio.file.Path;

/**
 * One Redis Sentinel on loopback, with a quorum of one, that knows a primary as {@link #MASTER}.
 */
public final class SentinelServer implements RedisProcess {
  public static final String MASTER = "shop";

  private final int port;
  private final Path file;
  private Server process;

  /** The further lines are added to its configuration. */
  public SentinelServer(int port, RedisServer primary, String... lines) {
    this.port = port;
    file =
        Scratch.write(
            Scratch.folder("sentinel").resolve("sentinel.conf"),
            "bind 127.0.0.1\nport %s\nsentinel monitor %s 127.0.0.1 %s 1\n%s\n"
                .formatted(port, MASTER, primary.port(), String.join("\n", lines)));
    process = start();
  }

  private Server start() {
    return Server.start(
            new ProcessBuilder("redis-server", file.toString(), "--sentinel")
                .directory(file.resolveSibling(".").toFile()),
            file.resolveSibling("sentinel.log"))
        .awaitPort(port);
  }

  int port() {
    return port;
  }

  /** As a route's {@code broker} names it. */
  public String url() {
    return "redis://127.0.0.1:" + port + "?sentinel_master=" + MASTER;
  }

  /** Returns once it has heard from the replica, which it must have in order to promote it. */
  public void awaitReplica() {
    process.awaitThat(
        "Sentinel knows the replica", () -> ask("REPLICAS").contains("master-link-status\nok"));
  }

  /** Returns once it knows that many other Sentinels, whose votes a failover needs. */
  void awaitPeers(int count) {
    process.awaitThat(
        "Sentinel knows the others", () -> ask("MASTER").contains("num-other-sentinels\n" + count));
  }

  /** Promotes the replica now, without waiting to find the primary down. */
  public void failOverTo(RedisServer replica) {
    process.awaitThat(
        "Sentinel names the replica",
        () -> {
          if (ask("GET-MASTER-ADDR-BY-NAME").strip().endsWith("\n" + replica.port())) {
            return true;
          }
          ask("FAILOVER");
          return false;
        });
  }

  private String ask(String subcommand) {
    return Command.run("redis-cli", "-p", Integer.toString(port), "SENTINEL", subcommand, MASTER)
        .out();
  }

  @Override
  public void freeze() {
    process.signal("STOP");
  }

  @Override
  public void thaw() {
    process.signal("CONT");
  }

  @Override
  public void kill() {
    process.kill();
  }

  @Override
  public void restart() {
    process.stop();
    process = start();
  }

  @Override
  public void close() {
    process.kill();
  }
}
