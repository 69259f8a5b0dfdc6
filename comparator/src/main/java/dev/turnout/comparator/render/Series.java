package dev.turnout.comparator.render;

import dev.turnout.comparator.report.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One side's line, as levels that each hold for a stretch of time. */
record Series(List<Level> levels, double seconds) {
  /** How long a reading of a queue's age stands when no other follows. */
  private static final double READING_HOLDS_SECONDS = 120;

  /** Its times are seconds from the chart's start. */
  record Level(double from, double to, double value) {}

  static Series throughput(List<Timeline.Step> steps) {
    List<Level> levels = new ArrayList<>();
    double time = 0;
    for (Timeline.Step step : steps) {
      levels.add(new Level(time, time + step.seconds(), 60 * step.finished() / step.seconds()));
      time += step.seconds();
    }
    return new Series(levels, time);
  }

  /**
   * Pools steps until they have that many messages and seconds, since one failure in a quiet step
   * is no rate of 100%. What is left at the end joins the last pool.
   *
   * @param burst so many failures are no chance, and their step stands alone to show when they came
   */
  static Series errorRate(List<Timeline.Step> steps, long messages, double seconds, long burst) {
    List<Level> levels = new ArrayList<>();
    long left = steps.stream().mapToLong(Timeline.Step::finished).sum();
    double whole = steps.stream().mapToDouble(Timeline.Step::seconds).sum();
    double time = 0;
    double from = 0;
    long finished = 0;
    long failed = 0;
    for (int i = 0; i < steps.size(); i++) {
      Timeline.Step step = steps.get(i);
      from = finished == 0 ? time : from;
      time += step.seconds();
      finished += step.finished();
      failed += step.failed();
      left -= step.finished();
      boolean full = finished >= messages && time - from >= seconds;
      boolean anotherFits = left >= messages && whole - time >= seconds;
      if (finished > 0
          && (left == 0
              || (full && anotherFits)
              || step.failed() >= burst
              || steps.get(i + 1).failed() >= burst)) {
        levels.add(new Level(from, time, (double) failed / finished));
        finished = 0;
        failed = 0;
      }
    }
    return new Series(levels, whole);
  }

  /** Readings are further apart than a short period's steps, so each holds until the next. */
  static Series queueAge(List<Timeline.Step> steps) {
    List<Level> levels = new ArrayList<>();
    double time = 0;
    double readAt = 0;
    Double age = null;
    for (Timeline.Step step : steps) {
      if (step.queueAgeSeconds() != null) {
        age = step.queueAgeSeconds();
        readAt = time;
      }
      if (age != null && time - readAt <= READING_HOLDS_SECONDS) {
        levels.add(new Level(time, time + step.seconds(), age));
      }
      time += step.seconds();
    }
    return new Series(levels, time);
  }

  double highest() {
    return levels.stream().mapToDouble(Level::value).max().orElse(0);
  }

  /** The line breaks where nothing is known. */
  String path(double top) {
    StringBuilder path = new StringBuilder();
    double end = -1;
    for (Level level : levels) {
      path.append(
          String.format(
              Locale.ROOT,
              "%s%.1f %.1fH%.1f",
              level.from() > end ? "M" : "L",
              1000 * level.from() / seconds,
              100 - 100 * level.value() / top,
              1000 * level.to() / seconds));
      end = level.to();
    }
    return path.toString();
  }
}
