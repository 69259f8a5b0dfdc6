package dev.turnout.bench;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How far a fresh process has got with a backlog, over time. Its first fifth gives the cold rate,
 * with the JVM's warm-up in it, and its second half the warm rate and the CPU figures.
 */
public final class DrainProgress {
  private record Point(long nanos, long moved, Map<String, Duration> cpu) {}

  private final long backlog;
  private final Map<String, ProcessHandle> processes = new LinkedHashMap<>();
  private final List<Point> points = new ArrayList<>();

  public DrainProgress(long backlog) {
    this.backlog = backlog;
  }

  public DrainProgress withCpuOf(String name, ProcessHandle process) {
    processes.put(name, process);
    return this;
  }

  /** Notes how many messages have been moved by now, and returns whether that is all of them. */
  public boolean reached(long moved) {
    if (moved > 0) {
      Map<String, Duration> cpu = new LinkedHashMap<>();
      processes.forEach((name, process) -> cpu.put(name, Processes.cpu(process)));
      points.add(new Point(System.nanoTime(), Math.min(moved, backlog), cpu));
    }
    return moved >= backlog;
  }

  public TrialFigures figures() {
    Point first = points.get(0);
    Point half = firstAt(backlog / 2);
    Point last = firstAt(backlog);
    TrialFigures figures =
        new TrialFigures()
            .with(TrialFigures.COLD_RATE, rate(first, firstAt(first.moved() + backlog / 5)))
            .with(TrialFigures.WARM_RATE, rate(half, last));
    last.cpu()
        .forEach(
            (name, used) ->
                figures.withCpu(
                    name,
                    used.minus(requireNonNull(half.cpu().get(name))),
                    last.moved() - half.moved()));
    return figures;
  }

  private Point firstAt(long moved) {
    return points.stream()
        .filter(point -> point.moved() >= Math.min(moved, backlog))
        .findFirst()
        .orElseThrow();
  }

  private static double rate(Point from, Point to) {
    return (to.moved() - from.moved()) * 1e9 / (to.nanos() - from.nanos());
  }
}
