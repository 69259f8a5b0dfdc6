package dev.turnout.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Each contender's figures over all runs of one case. */
public final class Medians {
  private final Map<String, List<TrialFigures>> readings = new LinkedHashMap<>();

  void add(String contender, TrialFigures reading) {
    readings.computeIfAbsent(contender, name -> new ArrayList<>()).add(reading);
  }

  /** The median. Not a number, which misses every target, if it was never measured. */
  public double of(String contender, String figure) {
    double[] sorted = sorted(contender, figure);
    int count = sorted.length;
    return count == 0 ? Double.NaN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }

  /** The highest of all runs, for limits that no run may pass. */
  public double highest(String contender, String figure) {
    return Arrays.stream(sorted(contender, figure)).max().orElse(Double.NaN);
  }

  public double ratio(String contender, String peer, String figure) {
    return of(contender, figure) / of(peer, figure);
  }

  private double[] sorted(String contender, String figure) {
    return readings.getOrDefault(contender, List.of()).stream()
        .map(reading -> reading.figures().get(figure))
        .filter(Objects::nonNull)
        .mapToDouble(Double::doubleValue)
        .sorted()
        .toArray();
  }

  void print(String title) {
    List<String> figures =
        readings.values().stream()
            .flatMap(List::stream)
            .flatMap(reading -> reading.figures().keySet().stream())
            .distinct()
            .toList();
    Table.print(
        row(title, figures.stream()),
        readings.keySet().stream()
            .map(name -> row(name, figures.stream().map(figure -> cell(name, figure))))
            .toList());
  }

  /** A rate comes with its lowest and highest run. */
  private String cell(String contender, String figure) {
    double[] runs = sorted(contender, figure);
    String median = Table.number(of(contender, figure));
    return runs.length > 1 && figure.endsWith(TrialFigures.RATE)
        ? "%s (%s to %s)"
            .formatted(median, Table.number(runs[0]), Table.number(runs[runs.length - 1]))
        : median;
  }

  private static List<String> row(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }
}
