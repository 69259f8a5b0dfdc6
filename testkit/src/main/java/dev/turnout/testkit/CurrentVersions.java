package dev.turnout.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Under {@code scripts/test --current}, swaps the system's servers and frameworks for the newer
 * ones that {@code scripts/current} has unpacked.
 */
public final class CurrentVersions {
  public static final boolean IN_USE = Boolean.getBoolean("turnout.current");

  /** From the name by which tests start a program to the one that takes its place. */
  private static final Map<String, String> PROGRAMS =
      Map.ofEntries(
          Map.entry("php", "php"),
          Map.entry("ruby", "ruby"),
          Map.entry("sidekiq", "sidekiq"),
          Map.entry("/usr/bin/python3", "python3"),
          Map.entry("redis-server", "valkey-server"),
          Map.entry("redis-cli", "valkey-cli"),
          Map.entry("mariadb", "mysql"),
          Map.entry("mysqld", "mysqld"),
          Map.entry("epmd", "epmd"),
          Map.entry("/usr/lib/rabbitmq/bin/rabbitmqctl", "/usr/lib/rabbitmq/bin/rabbitmqctl"),
          Map.entry(
              "/usr/lib/rabbitmq/bin/rabbitmq-server", "/usr/lib/rabbitmq/bin/rabbitmq-server"));

  private CurrentVersions() {}

  static List<String> swap(List<String> command) {
    String program = PROGRAMS.get(command.get(0));
    if (!IN_USE || program == null) {
      return command;
    }
    List<String> swapped = new ArrayList<>(command);
    swapped.set(0, program);
    swapped.add(0, Scratch.checkout().resolve("scripts/current").toString());
    return swapped;
  }
}
