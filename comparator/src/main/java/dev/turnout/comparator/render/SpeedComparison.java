package dev.turnout.comparator.render;

import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.messages.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which side is faster. It goes by job type, as the sides may get different mixes. */
final class SpeedComparison {
  private static final int FEWEST_ATTEMPTS = 10;
  private static final int LISTED = 8;
  private static final double ABOUT_EQUAL = 1.1;

  private record Race(
      String type, JobTypeReport.Percentiles legacy, JobTypeReport.Percentiles other) {
    boolean isSlower() {
      return other.p50() > ABOUT_EQUAL * legacy.p50();
    }

    String result() {
      if (isSlower()) {
        return "slower than";
      }
      return legacy.p50() > ABOUT_EQUAL * other.p50() ? "faster than" : "about as fast as";
    }
  }

  private final Side side;
  private final List<Race> races;

  SpeedComparison(RouteReport route) {
    side = races(route, Side.CANDIDATE).isEmpty() ? Side.SHADOW : Side.CANDIDATE;
    races = races(route, side);
  }

  private static List<Race> races(RouteReport route, Side side) {
    List<Race> races = new ArrayList<>();
    route
        .jobTypes()
        .forEach(
            (type, sides) -> {
              JobTypeReport legacy = sides.get(Side.LEGACY.label());
              JobTypeReport other = sides.get(side.label());
              if (legacy != null
                  && other != null
                  && legacy.durationMs() != null
                  && other.durationMs() != null
                  && Math.min(legacy.attempts(), other.attempts()) >= FEWEST_ATTEMPTS) {
                races.add(new Race(type, legacy.durationMs(), other.durationMs()));
              }
            });
    return races;
  }

  /** One sentence, unless too few attempts have a duration. */
  Stream<String> summary() {
    if (races.size() <= 1) {
      return byJobType().stream();
    }
    Map<String, Long> results =
        races.stream()
            .collect(Collectors.groupingBy(Race::result, TreeMap::new, Collectors.counting()));
    return Stream.of(
        results.entrySet().stream()
            .map(one -> one.getKey() + " legacy at " + ReportText.count(one.getValue(), "job type"))
            .collect(Collectors.joining(", and ", "The " + side.label() + " is ", ".")));
  }

  /** Those at which it is slower come first, then the busiest. */
  List<String> byJobType() {
    return races.stream()
        .sorted(Comparator.comparing(race -> !race.isSlower()))
        .limit(LISTED)
        .map(
            race ->
                "The %s is %s legacy at %s: %s against %s at the median, and %s against %s at p95."
                    .formatted(
                        side.label(),
                        race.result(),
                        race.type().isEmpty() ? "jobs with no type" : race.type(),
                        ReportText.millis(race.other().p50()),
                        ReportText.millis(race.legacy().p50()),
                        ReportText.millis(race.other().p95()),
                        ReportText.millis(race.legacy().p95())))
        .toList();
  }
}
