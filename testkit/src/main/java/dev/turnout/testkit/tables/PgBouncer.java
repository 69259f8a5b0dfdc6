package dev.turnout.testkit.tables;

import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * PgBouncer from Debian's package, in transaction mode, before all of a server's databases. It
 * wipes the session after each transaction, so a client that relies on one fails every time, and
 * not only under load.
 */
public final class PgBouncer extends DatabaseServer {
  private static final Path DEBIAN = Path.of("/usr/sbin/pgbouncer");

  private final Path settings;

  public PgBouncer(PostgresServer server) {
    this(server, "server_reset_query_always = 1");
  }

  /**
   * With that setting in place of the wiping, as in production, where one client's session state
   * reaches another.
   */
  public PgBouncer(PostgresServer server, String setting) {
    super(TestDatabase.Kind.POSTGRESQL, "postgres");
    Path users = Scratch.write(folder.resolve("users"), "\"%s\" \"%s\"".formatted(USER, PASSWORD));
    settings =
        Scratch.write(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=127.0.0.1 port=%s
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %s
            unix_socket_dir =
            auth_file = %s
            pool_mode = transaction
            %s
            """
                .formatted(server.port(), port(), users, setting));
    PostgresServer.handOver(folder);
    start();
  }

  @Override
  List<String> command() {
    List<String> command = PostgresServer.asItsUser();
    command.add(Files.isExecutable(DEBIAN) ? DEBIAN.toString() : "pgbouncer");
    command.add(settings.toString());
    return command;
  }

  /** Since version 1.23, SIGTERM waits for the clients. */
  @Override
  void requestStop(Server running) {
    running.kill();
  }
}
