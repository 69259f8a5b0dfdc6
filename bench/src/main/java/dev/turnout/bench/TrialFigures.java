package dev.turnout.bench;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The figures of one trial, by name. A name carries its unit, as in "router CPU us/msg". */
public final class TrialFigures {
  public static final String RATE = "msg/s";
  public static final String COLD_RATE = "cold " + RATE;
  public static final String WARM_RATE = "warm " + RATE;

  private final Map<String, Double> figures = new LinkedHashMap<>();

  /** Starts a reading with its {@link #RATE}. */
  public static TrialFigures rate(long messages, Duration time) {
    return new TrialFigures().with(RATE, messages * 1e9 / time.toNanos());
  }

  public TrialFigures with(String figure, double value) {
    figures.put(figure, value);
    return this;
  }

  /** Adds "WHOSE CPU us/msg". */
  public TrialFigures withCpu(String whose, Duration cpu, long messages) {
    return with(whose + " CPU us/msg", cpu.toNanos() / 1e3 / messages);
  }

  Map<String, Double> figures() {
    return figures;
  }

  @Override
  public String toString() {
    return figures.entrySet().stream()
        .map(figure -> Table.number(figure.getValue()) + " " + figure.getKey())
        .collect(Collectors.joining(", "));
  }
}
