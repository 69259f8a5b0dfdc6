package dev.turnout.faults;

import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Turnout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;

/** The wall clock of one router and its commands, which libfaketime moves while they run. */
final class FalseClock {
  /** libfaketime keeps an offset for up to two ticks of a second. */
  private static final Duration TAKES_HOLD = Duration.ofSeconds(2);

  private final Turnout turnout;
  private final Path offset;

  FalseClock(Turnout turnout) {
    this.turnout = turnout;
    offset = Scratch.write(turnout.folder().resolve("clock"), "+0\n");
    turnout
        .withEnvironment("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1")
        .withEnvironment("FAKETIME_TIMESTAMP_FILE", offset.toString())
        .withEnvironment("FAKETIME_CACHE_DURATION", "1")
        .withEnvironment("NO_FAKE_STAT", "1")
        .withEnvironment("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        .withEnvironment("FAKETIME_FORCE_MONOTONIC_FIX", "1")
        // With a true monotonic clock it ends every timed wait at once, and the JVM would spin.
        .withEnvironment("FAKETIME_WAIT_MS", "10");
  }

  /** Sets it this far ahead of the machine's. */
  void set(Duration ahead) {
    try {
      Path maps = Path.of("/proc", Long.toString(turnout.router().handle().pid()), "maps");
      if (turnout.router().handle().isAlive() && !Files.readString(maps).contains("faketime")) {
        throw new IllegalStateException("Clock jumps need the package faketime.");
      }
      Path next =
          Scratch.write(offset.resolveSibling("next-clock"), "%+d%n".formatted(ahead.toSeconds()));
      Files.move(next, offset, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ProgressWaiter.pass(TAKES_HOLD);
  }
}
