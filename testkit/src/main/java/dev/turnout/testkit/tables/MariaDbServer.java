package dev.turnout.testkit.tables;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MariaDB from Debian's package. */
public final class MariaDbServer extends DatabaseServer {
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
        "GRANT ALL ON *.* TO '%s'@'127.0.0.1' IDENTIFIED BY '%s' WITH GRANT OPTION;\n"
            .formatted(USER, PASSWORD));
    List<String> install = program("mariadb-install-db");
    install.addAll(List.of("--skip-test-db", "--innodb-flush-log-at-trx-commit=0"));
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
    List<String> command = program(new File(installed).canExecute() ? installed : "mariadbd");
    command.addAll(
        List.of(
            "--bind-address=127.0.0.1",
            "--port=" + port(),
            "--socket=" + folder.resolve("socket"),
            "--init-file=" + folder.resolve("init.sql"),
            "--character-set-server=utf8mb4",
            "--max-allowed-packet=64M",
            "--innodb-flush-log-at-trx-commit=" + (durable ? 1 : 2)));
    command.addAll(options);
    return command;
  }

  private List<String> program(String name) {
    List<String> command = new ArrayList<>(List.of(name, "--no-defaults"));
    command.add("--datadir=" + folder.resolve("data"));
    // A starting server clears its temporary folder of tables, another server's too.
    command.add("--tmpdir=" + folder);
    command.add("--skip-name-resolve");
    if (ROOT) {
      command.add("--user=root");
    }
    return command;
  }
}
