package dev.turnout.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Class-data sharing for the hundreds of JVMs that tests start on their own class path. Each JVM
 * lists the classes that it loads. When enough of those were missing from the archive, it is
 * written again in the background. A JVM that finds no archive only starts more slowly.
 */
final class ClassArchive {
  /** Writing the archive takes up to 12 seconds of CPU, which a few misses would not repay. */
  private static final int MISSES_PER_WRITE = 15_000;

  /** By this time a JVM has loaded most of what it needs. */
  private static final int LEARN_AFTER_SECONDS = 10;

  private static @Nullable ClassArchive own;

  private final String jars;
  private final String classPath;
  private final Path folder;
  private final Path archive;
  private final Path archivedList;
  private final ScheduledExecutorService learner =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(work, "class-archive");
            thread.setDaemon(true);
            return thread;
          });

  /** Has a class once for each JVM that missed it. Only the learner's thread uses it. */
  private final List<String> missed = new ArrayList<>();

  /**
   * @param home a folder that the test JVMs of one module share
   */
  private ClassArchive(Path home, String classPath) {
    List<File> entries = Stream.of(classPath.split(File.pathSeparator)).map(File::new).toList();
    List<File> files = entries.stream().filter(File::isFile).toList();
    jars = join(files.stream());
    // Only classes in jars can be archived, and only if those jars begin the class path.
    this.classPath = join(Stream.concat(files.stream(), entries.stream()).distinct());
    String versions = jars + files.stream().map(File::lastModified).toList() + Runtime.version();
    folder = home.resolve(UUID.nameUUIDFromBytes(versions.getBytes(UTF_8)).toString());
    archive = folder.resolve("classes.jsa");
    archivedList = folder.resolve("classes.list");
  }

  /** Only the test build names a folder, so benchmarks start their JVMs without an archive. */
  static synchronized List<String> ownClassPathOptions() {
    String classPath = System.getProperty("java.class.path");
    String home = System.getProperty("turnout.classArchives");
    if (home == null) {
      return List.of("-cp", classPath);
    }
    if (own == null) {
      own = new ClassArchive(Path.of(home), classPath);
    }
    return own.options();
  }

  private List<String> options() {
    Path loaded = Scratch.folder("classes").resolve("loaded");
    Future<?> unused = learner.schedule(() -> learn(loaded), LEARN_AFTER_SECONDS, TimeUnit.SECONDS);
    List<String> options = new ArrayList<>(List.of("-XX:DumpLoadedClassList=" + loaded));
    if (Files.exists(archive)) {
      options.add("-XX:SharedArchiveFile=" + archive);
    }
    options.addAll(List.of("-cp", classPath));
    return options;
  }

  private void learn(Path loaded) {
    try {
      missed.addAll(entries(loaded));
      missed.removeAll(entries(archivedList));
      if (missed.size() >= MISSES_PER_WRITE) {
        List<String> wanted = List.copyOf(missed);
        missed.clear();
        writeUnlessAnotherJvmDoes(wanted);
      }
    } catch (IOException | AssertionError e) {
      System.err.println("Could not archive classes in " + folder + ": " + e);
    }
  }

  private void writeUnlessAnotherJvmDoes(List<String> wanted) throws IOException {
    Files.createDirectories(folder);
    try (FileChannel file = FileChannel.open(folder.resolve("lock"), CREATE, WRITE);
        FileLock lock = file.tryLock()) {
      if (lock == null) {
        return;
      }
      Set<String> all = entries(archivedList);
      all.addAll(wanted);
      Path nextList = Files.write(folder.resolve("next.list"), all);
      Path next = folder.resolve("next.jsa");
      Command.run(
              Server.tool("java"),
              "-XX:+UseSerialGC",
              "-Xmx512m",
              "-Xlog:disable",
              "-Xshare:dump",
              "-XX:SharedClassListFile=" + nextList,
              "-XX:SharedArchiveFile=" + next,
              "-cp",
              jars)
          .assertExit(0);
      Files.move(next, archive, ATOMIC_MOVE);
      Files.move(nextList, archivedList, ATOMIC_MOVE);
    }
  }

  /** Leaves out a last line that is half written, and the ids that later JDKs number lines with. */
  private static Set<String> entries(Path list) throws IOException {
    String text = Files.exists(list) ? Files.readString(list) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1)
        .lines()
        .filter(line -> !line.contains(" source: "))
        .map(line -> line.contains(" id: ") ? line.substring(0, line.indexOf(" id: ")) : line)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static String join(Stream<File> entries) {
    return entries.map(File::getPath).collect(Collectors.joining(File.pathSeparator));
  }
}
