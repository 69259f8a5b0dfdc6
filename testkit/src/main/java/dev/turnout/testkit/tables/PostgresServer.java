package dev.turnout.testkit.tables;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Waits;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL from Debian's package. */
public final class PostgresServer extends DatabaseServer {
  private static @Nullable PostgresServer shared;

  private final boolean durable;

  /**
   * Starts a server of one's own.
   *
   * @param durable whether commits wait for the disk, as in production. Tests need not
   */
  public PostgresServer(boolean durable) {
    super(TestDatabase.Kind.POSTGRESQL, "postgres");
    this.durable = durable;
    Path password = Scratch.write(folder.resolve("password"), PASSWORD);
    handOver(folder);
    List<String> initdb = program("initdb");
    initdb.addAll(List.of("-U", USER, "--pwfile=" + password, "-A", "md5", "-E", "UTF8"));
    initdb.addAll(List.of("--no-locale", "--no-sync"));
    Command.run(new ProcessBuilder(initdb).directory(folder.toFile())).assertExit(0);
    start();
  }

  private PostgresServer(PostgresServer primary) {
    super(TestDatabase.Kind.POSTGRESQL, "postgres");
    durable = primary.durable;
    handOver(folder);
    List<String> backup = program("pg_basebackup");
    backup.addAll(List.of("-d", primary.database("postgres").url(), "--write-recovery-conf"));
    backup.addAll(List.of("--checkpoint=fast", "--no-sync", "--no-manifest"));
    Command.run(new ProcessBuilder(backup).directory(folder.toFile())).assertExit(0);
    start();
  }

  /** Starts a streaming replica of this server, which copies all its databases first. */
  public PostgresServer standby() {
    return new PostgresServer(this);
  }

  /** Returns once this standby has all that its primary has committed. */
  public void catchUpWith(PostgresServer primary) {
    String written =
        primary.database("postgres").column("SELECT pg_current_wal_flush_lsn()").get(0);
    Waits.forThat("the standby has caught up")
        .until(
            () -> database("postgres").column("SELECT pg_last_wal_replay_lsn() >= ?", written),
            List.of("t")::equals);
  }

  /** This standby gets nothing more from its primary. */
  public void fallBehind() {
    TestDatabase own = database("postgres");
    own.execute("ALTER SYSTEM SET primary_conninfo = ''");
    own.execute("SELECT pg_reload_conf()");
    Waits.forThat("replication has ended")
        .until(() -> own.column("SELECT pid FROM pg_stat_wal_receiver").isEmpty());
  }

  /** Makes this standby a primary. */
  public void promote() {
    database("postgres").execute("SELECT pg_promote()");
  }

  /** The one for this JVM, started on first use. */
  public static synchronized PostgresServer shared() {
    if (shared == null) {
      shared = new PostgresServer(false);
    }
    return shared;
  }

  @Override
  List<String> command() {
    List<String> command = program("postgres");
    command.addAll(List.of("-h", "127.0.0.1", "-p", Integer.toString(port()), "-k", ""));
    // Files, unlike POSIX shared memory, go away with the folder when the server is killed.
    command.addAll(List.of("--dynamic_shared_memory_type=mmap", "--fsync=" + durable));
    return command;
  }

  @Override
  void requestStop(Server running) {
    running.signal("INT");
  }

  /** PostgreSQL's programs refuse to run as root, so their user must own the folder. */
  static void handOver(Path folder) {
    if (ROOT) {
      Command.run("chown", "-R", "postgres:", folder.toString()).assertExit(0);
    }
  }

  /** The start of a command line. */
  static List<String> asItsUser() {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"));
    }
    return command;
  }

  private List<String> program(String name) {
    List<String> command = asItsUser();
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    command.add(
        Stream.of(versions == null ? new File[0] : versions)
            .map(version -> new File(version, "bin/" + name))
            .filter(File::canExecute)
            .max(Comparator.naturalOrder())
            .map(File::toString)
            .orElse(name));
    command.addAll(List.of("-D", folder.resolve("data").toString()));
    return command;
  }
}
