package dev.turnout.testkit.tables;

import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A database server on loopback, with one user who may do anything. */
public abstract class DatabaseServer implements AutoCloseable {
  public static final String USER = "app";
  public static final String PASSWORD = "s3cret-of-tests";

  static final boolean ROOT = System.getProperty("user.name").equals("root");

  final Path folder = Scratch.folder("database");
  private final int port = Ports.free();
  private final TestDatabase.Kind kind;
  private final String firstDatabase;
  private final AtomicInteger databases = new AtomicInteger();
  private @Nullable Server process;

  DatabaseServer(TestDatabase.Kind kind, String firstDatabase) {
    this.kind = kind;
    this.firstDatabase = firstDatabase;
  }

  abstract List<String> command();

  /** Asks for a shutdown that does not wait for clients. */
  void requestStop(Server running) {
    running.handle().destroy();
  }

  public int port() {
    return port;
  }

  /** A new, empty database. */
  public TestDatabase newDatabase() {
    String name = "db" + databases.incrementAndGet();
    database(firstDatabase).execute("CREATE DATABASE " + name);
    return database(name);
  }

  /** One that exists, such as a primary's as its standby or a pooler serves it. */
  public TestDatabase database(String name) {
    return new TestDatabase(kind, name, this);
  }

  /** Returns once it serves. */
  public final synchronized void start() {
    ProcessBuilder builder = new ProcessBuilder(command()).directory(folder.toFile());
    process = Server.start(builder, folder.resolve("server.log"));
    process.awaitPort(port).awaitThat("the database answers", this::answers);
  }

  private boolean answers() {
    try {
      database(firstDatabase).connect().close();
      return true;
    } catch (SQLException starting) {
      return false;
    }
  }

  /** Keeps the data, for {@link #start}. */
  public synchronized void stop() {
    if (process != null) {
      requestStop(process);
      process.awaitExit();
      process = null;
    }
  }

  public void restart() {
    stop();
    start();
  }

  @Override
  public void close() {
    stop();
  }
}
