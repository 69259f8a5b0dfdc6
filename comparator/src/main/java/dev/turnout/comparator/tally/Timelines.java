package dev.turnout.comparator.tally;

import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.judge.Judge;
import dev.turnout.comparator.judge.queues.QueueAge;
import dev.turnout.comparator.report.Timeline;
import dev.turnout.messages.Side;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Merges fine bins of time into the steps that charts show. */
final class Timelines {
  private static final int STEPS = 96;

  private Timelines() {}

  static Timeline of(Map<Side, SideTally> sides, Judge judge, EvidenceSpan span) {
    NavigableSet<Long> bins = new TreeSet<>();
    sides.values().forEach(side -> bins.addAll(side.finishes.bins().keySet()));
    // A dead consumer finishes nothing, and its queue's age is then all that there is to draw.
    for (SideTally side : sides.values()) {
      long width = side.finishes.binMillis();
      judge.readings(side.side).queueAge().points().stream()
          .filter(point -> point.ageMillis() > 0)
          .findFirst()
          .ifPresent(point -> bins.add(point.at() - Math.floorMod(point.at(), width)));
    }
    if (bins.isEmpty()) {
      return new Timeline(
          Instant.ofEpochMilli(span.from()), Instant.ofEpochMilli(span.to()), Map.of());
    }
    long bin = sides.values().iterator().next().finishes.binMillis();
    long from = bins.first();
    long length = Math.max(span.to() - 1, bins.last()) - from + 1;
    long binsSpanned = 1 + (length - 1) / bin;
    // The last step takes the remainder, so that a short step does not show as a fall in traffic.
    long step = bin * (1 + (binsSpanned - 1) / STEPS);
    int steps = (int) Math.max(1, length / step);
    Map<String, List<Timeline.Step>> lines = new LinkedHashMap<>();
    sides.forEach(
        (side, tally) ->
            lines.put(
                side.label(),
                line(tally, judge.readings(side).queueAge(), from, length, step, steps)));
    return new Timeline(Instant.ofEpochMilli(from), Instant.ofEpochMilli(from + length), lines);
  }

  private static List<Timeline.Step> line(
      SideTally side, QueueAge queue, long from, long length, long step, int steps) {
    long[] finished = new long[steps];
    long[] failed = new long[steps];
    Map<Long, Double> ages = new HashMap<>();
    side.finishes
        .bins()
        .forEach(
            (time, counts) -> {
              finished[(int) Math.min(steps - 1, (time - from) / step)] += counts.finished;
              failed[(int) Math.min(steps - 1, (time - from) / step)] += counts.failed;
            });
    for (QueueAge.Point point : queue.points()) {
      ages.merge(
          Math.min(steps - 1, Math.floorDiv(point.at() - from, step)),
          point.ageMillis() / 1000.0,
          Math::max);
    }
    return IntStream.range(0, steps)
        .mapToObj(
            i ->
                new Timeline.Step(
                    (i < steps - 1 ? step : length - i * step) / 1000.0,
                    finished[i],
                    failed[i],
                    ages.get((long) i)))
        .toList();
  }
}
