package dev.turnout.testkit;

import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** One answer of {@code /metrics}. */
public record Metrics(String text) {
  /** The series that carry all the labels, each given like {@code side="legacy"}. */
  public DoubleStream values(String name, String... labels) {
    return text.lines()
        .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)));
  }
}
