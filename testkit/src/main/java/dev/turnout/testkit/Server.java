package dev.turnout.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A child process that runs until it is stopped, or until this JVM ends. */
public final class Server implements AutoCloseable {
  private final Process process;
  private final Path log;

  private Server(Process process, Path log) {
    this.process = process;
    this.log = log;
  }

  /** Standard output and standard error are both appended to the log. */
  public static Server start(ProcessBuilder builder, Path log) {
    builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    return new Server(Scratch.start(builder), log);
  }

  /** The start of a command line for a JVM that starts fast and leaves the cores to others. */
  public static List<String> java() {
    return List.of(
        tool("java"),
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        // Much of a start otherwise goes into verifying classes and collecting to make room for
        // them.
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote",
        "-XX:MetaspaceSize=128m",
        "-Daws.disableEc2Metadata=true");
  }

  /** Like {@link #java}, with this JVM's class path. The caller adds options and the main class. */
  public static List<String> javaOnThisClassPath() {
    List<String> command = new ArrayList<>(java());
    command.addAll(ClassArchive.ownClassPathOptions());
    return command;
  }

  public Server awaitPort(int port) {
    return awaitThat("port " + port + " opens", () -> Ports.isOpen(port));
  }

  /** Fails with the log if the process ends first, or the condition never holds. */
  public Server awaitThat(String what, Callable<Boolean> condition) {
    try {
      Waits.forThat(what).until(() -> !process.isAlive() || condition.call());
    } catch (RuntimeException e) {
      throw new AssertionError(
          "Gave up waiting until " + what + " (" + e + "):\n" + log() + threads(), e);
    }
    if (!process.isAlive()) {
      throw new AssertionError("Exit " + process.exitValue() + " before " + what + ":\n" + log());
    }
    return this;
  }

  /** Where a JVM hangs. */
  private String threads() {
    return process.info().command().orElse("").endsWith("/java")
        ? Command.run(tool("jcmd"), Long.toString(process.pid()), "Thread.print").out()
        : "";
  }

  /** A program of this JDK. */
  public static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public String log() {
    return Command.read(log);
  }

  /** Sends SIGTERM and gives the exit code. */
  public int stop() {
    process.destroy();
    return awaitExit();
  }

  public int awaitExit() {
    Waits.forThat("the process ends").until(() -> !process.isAlive());
    return process.exitValue();
  }

  /** Sends a signal that Java has no call for, such as STOP. */
  public void signal(String name) {
    Command.run("sh", "-c", "kill -" + name + " " + process.pid()).assertExit(0);
  }

  /** kill -9, with its descendants. */
  public void kill() {
    Scratch.kill(process);
  }

  @Override
  public void close() {
    kill();
  }
}
