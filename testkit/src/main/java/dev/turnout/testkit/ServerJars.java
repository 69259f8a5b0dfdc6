package dev.turnout.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;

/**
 * The jars of a server that is published as a Maven artifact. Each has a pom in {@code
 * testkit/servers/NAME}, outside the reactor, so that only those who start it download it and its
 * libraries never meet ours.
 */
public final class ServerJars {
  private ServerJars() {}

  /** Resolves the class path on first use, and again when the pom changed or a jar is gone. */
  public static synchronized String classPath(String server) {
    Path pom =
        Scratch.checkout().resolve("testkit/servers/" + server + "/pom.xml").toAbsolutePath();
    Path list = pom.resolveSibling("target").resolve("class-path.txt");
    try {
      if (!isCurrent(list, pom)) {
        resolve(pom, list);
      }
      return Files.readString(list);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isCurrent(Path list, Path pom) throws IOException {
    return Files.exists(list)
        && Files.getLastModifiedTime(list).compareTo(Files.getLastModifiedTime(pom)) >= 0
        && Stream.of(Files.readString(list).split(File.pathSeparator))
            .allMatch(jar -> Files.isRegularFile(Path.of(jar)));
  }

  private static void resolve(Path pom, Path list) throws IOException {
    Path target = Files.createDirectories(pom.resolveSibling("target"));
    Path fresh = Files.createTempFile(target, "class-path", ".tmp");
    Command.run(
            "mvn",
            "-B",
            "-q",
            "-f",
            pom.toString(),
            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
            "-Dmdep.outputFile=" + fresh)
        .assertExit(0);
    Files.move(fresh, list, StandardCopyOption.ATOMIC_MOVE);
  }
}
