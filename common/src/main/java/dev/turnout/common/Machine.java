package dev.turnout.common;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** The machine that this process runs on. */
public final class Machine {
  private Machine() {}

  /** Who runs this process: a name, or the number of a user who has none, as in many containers. */
  public static String user() {
    String name = System.getProperty("user.name");
    try {
      return name.equals("?") ? Files.getOwner(Path.of("/proc/self")).getName() : name;
    } catch (IOException notLinux) {
      return name;
    }
  }

  /** Linux is asked directly, because the JDK looks the name up in DNS, which may hang. */
  public static String name() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      return ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
    }
  }
}
