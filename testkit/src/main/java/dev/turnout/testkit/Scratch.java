package dev.turnout.testkit;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Folders and child processes that end with this JVM. */
public final class Scratch {
  private static final Path ROOT;
  private static final Set<Process> PROCESSES = ConcurrentHashMap.newKeySet();

  private static boolean ending;

  static {
    try {
      ROOT = Files.createTempDirectory("turnout-");
      // Servers that refuse to run as root must be able to reach their own folder.
      Files.setPosixFilePermissions(ROOT, PosixFilePermissions.fromString("rwxr-xr-x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Scratch::clear));
  }

  private Scratch() {}

  public static Path folder(String prefix) {
    try {
      return Files.createTempDirectory(ROOT, prefix);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path write(Path file, String text) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The checkout that the tests or benchmarks run from. */
  public static Path checkout() {
    return Path.of(requireNonNull(System.getProperty("turnout.root"), "turnout.root is not set"));
  }

  static synchronized Process start(ProcessBuilder builder) {
    // Fault runs and benchmarks have no JUnit on their class path, so they must not load QuickRun.
    if (Boolean.getBoolean("turnout.quick")) {
      throw QuickRun.refusal();
    }
    // Other threads go on during an interrupt, and what they started now would outlive this JVM.
    if (ending) {
      throw new IllegalStateException("The JVM is ending");
    }
    try {
      Process process = builder.command(CurrentVersions.swap(builder.command())).start();
      PROCESSES.add(process);
      return process;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot start " + builder.command().get(0) + "; scripts/test names what to install", e);
    }
  }

  static void kill(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  private static synchronized void clear() {
    ending = true;
    PROCESSES.stream().filter(Process::isAlive).forEach(Scratch::kill);
    try (Stream<Path> files = Files.walk(ROOT)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException | UncheckedIOException e) {
      System.err.println("Could not remove " + ROOT + ": " + e);
    }
  }
}
