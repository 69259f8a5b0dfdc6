package dev.turnout.comparator.render;

import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RolloutReport;
import dev.turnout.store.tables.HistoryEntry;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** The horizontal axis that a route's charts share. */
record TimeAxis(Instant from, Instant to, ZoneId zone) {
  private static final int MOST_TICKS = 5;
  private static final long DAY = 86_400;

  /** Every zone is a multiple of this many seconds from UTC. */
  private static final long FINEST_OFFSET = 900;

  /** The part of the width that a mark's text takes on a phone. */
  private static final double TEXT_WIDTH = 0.2;

  /** Round times on the zone's clock. */
  List<Chart.Label> ticks() {
    long least = Duration.between(from, to).toSeconds() / MOST_TICKS + 1;
    long every =
        LongStream.of(1, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)
            .filter(seconds -> seconds >= least)
            .findFirst()
            .orElse((least + DAY - 1) / DAY * DAY);
    List<Chart.Label> ticks = new ArrayList<>();
    long midnight = from.atZone(zone).toLocalDate().toEpochDay() * DAY;
    // It walks instants, as a clock that changes skips some of its times and shows others twice.
    long stride = Math.min(every, FINEST_OFFSET);
    for (long second = Math.floorDiv(from.getEpochSecond(), stride) * stride;
        second <= to.getEpochSecond();
        second += stride) {
      Instant at = Instant.ofEpochSecond(second);
      LocalDateTime tick = LocalDateTime.ofInstant(at, zone);
      if (!at.isBefore(from) && (tick.toEpochSecond(ZoneOffset.UTC) - midnight) % every == 0) {
        boolean newDay = tick.toLocalTime().toSecondOfDay() == 0;
        String pattern = newDay ? "d MMM" : every < 60 ? "HH:mm:ss" : "HH:mm";
        ticks.add(
            new Chart.Label(
                percent(part(at)),
                DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(tick)));
      }
    }
    return ticks;
  }

  /** Rollbacks get their text first, then the latest steps. */
  List<Chart.Mark> marks(List<HistoryEntry> history) {
    List<HistoryEntry> changes = new ArrayList<>();
    BigDecimal share = null;
    for (HistoryEntry entry : history) {
      boolean step =
          entry.cause().equals("step") && (share == null || share.compareTo(entry.share()) != 0);
      if (step || RolloutReport.isRollback(entry)) {
        share = entry.share();
        changes.add(0, entry);
      }
    }
    changes.removeIf(entry -> entry.at().isBefore(from) || entry.at().isAfter(to));
    changes.sort(Comparator.comparing(entry -> !RolloutReport.isRollback(entry)));
    List<Double> labelled = new ArrayList<>();
    List<Chart.Mark> marks = new ArrayList<>();
    for (HistoryEntry entry : changes) {
      double part = part(entry.at());
      boolean rollback = RolloutReport.isRollback(entry);
      boolean room = labelled.stream().allMatch(other -> Math.abs(other - part) > TEXT_WIDTH);
      if (room) {
        labelled.add(part);
      }
      boolean onlyCopies = entry.share().signum() == 0 && entry.mirror().signum() > 0;
      String text =
          rollback ? "rollback" : onlyCopies ? "shadow" : "to " + ReportText.share(entry.share());
      marks.add(
          new Chart.Mark(
              percent(part), room ? text : "", part > 0.93 ? "end" : "middle", rollback));
    }
    return marks;
  }

  String caption() {
    DateTimeFormatter times = ReportLayout.times(zone);
    return "%s to %s. Times are in %s."
        .formatted(times.format(from), times.format(to), ReportText.zone(zone));
  }

  private double part(Instant time) {
    return (double) Duration.between(from, time).toMillis()
        / Math.max(1, Duration.between(from, to).toMillis());
  }

  private static String percent(double part) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * part);
  }
}
