package dev.turnout.testkit.tables;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.CurrentVersions;
import dev.turnout.testkit.Scratch;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MariaDB from Debian's package, or MySQL among the {@link CurrentVersions}. */
public final class MariaDbServer extends DatabaseServer {
  public static final boolean IS_MYSQL = CurrentVersions.IN_USE;

  private static @Nullable MariaDbServer shared;

  private final boolean durable;
  private final List<String> options;

  /**
   * Starts a server of one's own.
   *
   * @param durable whether commits wait for the disk, as in production. Tests need not
   */
  public MariaDbServer(boolean durable, String... options) {
    super(TestDatabase.Kind.MARIADB, "mysql");
    this.durable = durable;
    this.options = List.of(options);
    Scratch.write(
        folder.resolve("init.sql"),
        """
        SET sql_log_bin = 0;
        CREATE USER IF NOT EXISTS '%1$s'@'127.0.0.1' IDENTIFIED BY '%2$s';
        GRANT ALL ON *.* TO '%1$s'@'127.0.0.1' WITH GRANT OPTION;
        """
            .formatted(USER, PASSWORD));
    List<String> install = program(IS_MYSQL ? "mysqld" : "mariadb-install-db");
    install.add(IS_MYSQL ? "--initialize-insecure" : "--skip-test-db");
    install.add("--innodb-flush-log-at-trx-commit=0");
    Command.run(new ProcessBuilder(install)).assertExit(0);
    start();
  }

  /** The one for this JVM, started on first use. */
  public static synchronized MariaDbServer shared() {
    if (shared == null) {
      shared = new MariaDbServer(false);
    }
    return shared;
  }

  @Override
  List<String> command() {
    // A plain user's PATH leaves out /usr/sbin.
    String installed = "/usr/sbin/mariadbd";
    String mariaDb = new File(installed).canExecute() ? installed : "mariadbd";
    List<String> command = program(IS_MYSQL ? "mysqld" : mariaDb);
    command.addAll(
        List.of(
            "--bind-address=127.0.0.1",
            "--port=" + port(),
            "--socket=" + folder.resolve("socket"),
            "--init-file=" + folder.resolve("init.sql"),
            "--character-set-server=utf8mb4",
            "--max-allowed-packet=64M",
            "--innodb-flush-log-at-trx-commit=" + (durable ? 1 : 2)));
    if (IS_MYSQL) {
      // Its second protocol would listen on a fixed port of every interface.
      command.addAll(List.of("--mysqlx=OFF", "--sync-binlog=" + (durable ? 1 : 0)));
      command.addAll(List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
    }
    command.addAll(options);
    return command;
  }

  private List<String> program(String name) {
    List<String> command = new ArrayList<>(List.of(name, "--no-defaults"));
    command.add("--datadir=" + folder.resolve("data"));
    // A starting server clears its temporary folder of tables, another server's too.
    command.add("--tmpdir=" + folder);
    command.add("--skip-name-resolve");
    if (IS_MYSQL) {
      command.add("--secure-file-priv=NULL"); // its default folder does not exist
    }
    if (ROOT) {
      command.add("--user=root");
    }
    return command;
  }
}
