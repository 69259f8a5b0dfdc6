package dev.turnout.testkit.redis;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import java.nio.file.Path;

/**
 * One Redis Sentinel on loopback, with a quorum of one, that knows a primary as {@link #MASTER}.
 */
public final class SentinelServer implements AutoCloseable {
  public static final String MASTER = "shop";

  private final int port;
  private final Server process;

  /** The further lines are added to its configuration. */
  public SentinelServer(int port, RedisServer primary, String... lines) {
    this.port = port;
    Path folder = Scratch.folder("sentinel");
    Path file =
        Scratch.write(
            folder.resolve("sentinel.conf"),
            "bind 127.0.0.1\nport %s\nsentinel monitor %s 127.0.0.1 %s 1\n%s\n"
                .formatted(port, MASTER, primary.port(), String.join("\n", lines)));
    process =
        Server.start(
                new ProcessBuilder("redis-server", file.toString(), "--sentinel")
                    .directory(folder.toFile()),
                folder.resolve("sentinel.log"))
            .awaitPort(port);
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
  public void close() {
    process.kill();
  }
}
