package dev.turnout.comparator;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.NamedMessages;
import dev.turnout.comparator.report.Pairs;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.messages.Side;
import dev.turnout.rows.DifferenceCause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the report's summary, and its sentences on how the new consumer differs from legacy. */
final class ReportFindings {
  /** Differences of one comparison that get a sentence each. The rest are named in one more. */
  private static final int SENTENCES = 10;

  /** Differences that get a sentence each in the opening, which names the rest in one more. */
  private static final int OPENING = 8;

  private static final int NAMED = 50;

  /** {@code subject} stands for the sentence where that has no room. */
  private record Finding(String subject, String sentence) {}

  private ReportFindings() {}

  static String summary(RouteReport route, List<String> findings) {
    if (route.checks().stream().anyMatch(check -> check.name().equals(Check.REAL_EFFECTS))) {
      return "A worker with real effects has read the shadow's queue, so jobs ran twice.";
    }
    String sides =
        Stream.of(Side.CANDIDATE, Side.SHADOW)
            .filter(side -> route.checks().stream().anyMatch(check -> check.side() == side))
            .map(side -> named(route, side))
            .collect(Collectors.joining(" and the "));
    String names =
        route.checks().stream()
            .filter(check -> check.status() == route.verdict())
            .map(Check::name)
            .distinct()
            .collect(Collectors.joining(", "));
    return switch (route.verdict()) {
      case ABORT ->
          "The %s is over a limit: %s."
              .formatted(
                  route.versions().isEmpty()
                      ? "new consumer"
                      : named(
                          route, requireNonNullElse(route.checks().get(0).side(), Side.CANDIDATE)),
                  names);
      case INCONCLUSIVE -> "There is not enough evidence to judge the " + sides + ".";
      case PASS ->
          "The %s did what legacy does%s"
              .formatted(
                  sides,
                  findings.isEmpty()
                      ? sameness(route)
                      : ", within the limits, but there are differences.");
    };
  }

  private static String named(RouteReport route, Side side) {
    String version = route.versions().get(side.label());
    return side.label() + (version == null ? "" : " at version " + version);
  }

  /** Ends a passing summary with how much was compared, and the highest rate that this allows. */
  private static String sameness(RouteReport route) {
    Pairs pairs = route.pairs();
    if (pairs == null || pairs.finished() == 0) {
      return ", by their rates; no message ran on both, so none was compared one by one.";
    }
    if (route.changes() != null) {
      long rewound = route.changes().compared();
      return ": no difference in the outcomes, changes and calls of %s, which rules out one in more than %s of messages.%s"
          .formatted(
              ReportText.count(rewound, "rewound message"),
              ReportText.ruledOut((double) rewound),
              route.changes().omissions().map(sentence -> " " + sentence).orElse(""));
    }
    List<String> compared = new ArrayList<>(List.of(ReportText.count(pairs.finished(), "outcome")));
    long rows = route.rows().values().stream().mapToLong(RowsReport::compared).sum();
    compared.add(ReportText.count(rows, "row"));
    compared.add(
        ReportText.count(route.effects() == null ? 0 : route.effects().compared(), "effect"));
    return ": no difference on the shadow in %s, which rules out one in more than %s of messages."
            .formatted(String.join(", ", compared), ReportText.ruledOut((double) pairs.finished()))
        + route.rows().values().stream()
            .flatMap(table -> table.omissions().stream())
            .map(sentence -> " " + sentence)
            .collect(Collectors.joining());
  }

  static List<String> of(RouteReport route) {
    return find(route).stream().map(Finding::sentence).toList();
  }

  /** Short enough for the first screen, where many columns must not hide a second charge. */
  static List<String> brief(RouteReport route) {
    List<Finding> all = find(route);
    List<String> brief =
        new ArrayList<>(all.stream().limit(OPENING).map(Finding::sentence).toList());
    List<String> rest = all.stream().skip(OPENING).map(Finding::subject).distinct().toList();
    if (!rest.isEmpty()) {
      brief.add(
          "Also, under All differences: %s%s."
              .formatted(
                  rest.stream().limit(NAMED).collect(Collectors.joining(", ")),
                  rest.size() > NAMED ? " and " + (rest.size() - NAMED) + " more" : ""));
    }
    return brief;
  }

  /** Harm to live messages comes first. */
  private static List<Finding> find(RouteReport route) {
    List<Finding> findings = new ArrayList<>();
    LiveSide live = route.liveSide();
    add(findings, route.processedByBoth(), "ran on both legacy and the candidate");
    route
        .sides()
        .forEach(
            (side, report) -> {
              add(findings, report.missing(), "went missing on the " + side + " side");
              add(
                  findings,
                  report.processedTwice(),
                  "succeeded more than once on the " + side + " side");
            });
    route.jobTypes().forEach((type, sides) -> failsMore(findings, type, sides));
    if (route.effects() != null) {
      uneven(findings, "sent", route.effects());
    }
    if (route.changes() != null) {
      changes(findings, route.changes());
    }
    route
        .rows()
        .forEach(
            (name, rows) -> {
              uneven(findings, "written", rows);
              rows(findings, name, "row", rows, live);
            });
    if (route.effects() != null) {
      rows(findings, "Effects", "effect", route.effects(), live);
    }
    pairs(findings, route.pairs(), "on the shadow", live);
    pairs(findings, route.replay(), "in the replay", live);
    return findings;
  }

  private static void pairs(
      List<Finding> findings, @Nullable Pairs pairs, String run, LiveSide live) {
    if (pairs != null) {
      add(
          findings,
          pairs.failedOnlyOnShadow(),
          "failed " + run + " and succeeded on " + live.words());
      add(
          findings,
          pairs.failedOnlyOnLegacy(),
          "failed on " + live.words() + " and succeeded " + run);
    }
  }

  private static void add(List<Finding> findings, NamedMessages messages, String what) {
    if (messages.count() > 0) {
      String counted = ReportText.count(messages.count(), "message");
      findings.add(new Finding(counted + " that " + what, counted + " " + what + "."));
    }
  }

  private static void uneven(List<Finding> findings, String verb, RowsReport rows) {
    for (RowsReport.Uneven found : rows.uneven()) {
      findings.add(
          new Finding(
              found.type(),
              "%s %s %s, in %s."
                  .formatted(
                      found.type(),
                      verb,
                      found.explanation(),
                      ReportText.count(found.messages(), "message"))));
    }
  }

  private static void changes(List<Finding> findings, ChangesReport changes) {
    differences(
        findings,
        "Changes",
        changes.differences(),
        found ->
            "%s: %s, in %s of %s."
                .formatted(
                    found.column(),
                    found.explanation(),
                    ReportText.number(found.count()),
                    ReportText.count(changes.compared(), "message")));
    if (changes.split() != null) {
      changes
          .split()
          .differences()
          .forEach(found -> findings.add(new Finding(found.name(), ChangesReport.sentence(found))));
    }
  }

  /** What only one side did comes first, however rare: it may be a second charge. */
  private static void differences(
      List<Finding> findings,
      String name,
      List<RowsReport.Difference> differences,
      Function<RowsReport.Difference, String> sentence) {
    List<RowsReport.Difference> ordered =
        differences.stream()
            .sorted(
                Comparator.comparing(
                    found -> !found.cause().equals(DifferenceCause.ONE_SIDED.label())))
            .toList();
    ordered.stream()
        .limit(SENTENCES)
        .forEach(found -> findings.add(new Finding(found.column(), sentence.apply(found))));
    if (ordered.size() > SENTENCES) {
      List<RowsReport.Difference> rest = ordered.subList(SENTENCES, ordered.size());
      findings.add(
          new Finding(
              ReportText.some(rest.stream().map(RowsReport.Difference::column).toList()),
              rest.stream()
                  .map(found -> found.column() + " (" + ReportText.number(found.count()) + ")")
                  .collect(Collectors.joining(", ", name + ": more differences in ", "."))));
    }
  }

  private static void rows(
      List<Finding> findings, String name, String noun, RowsReport rows, LiveSide live) {
    differences(
        findings,
        name,
        rows.differences(),
        found ->
            "%s: %s differs in %s of %s: %s."
                .formatted(
                    name,
                    found.column(),
                    ReportText.number(found.count()),
                    ReportText.count(rows.compared(), noun),
                    found.explanation()));
    if (rows.uneven().isEmpty()) {
      alone(findings, name, rows.onlyLegacy(), noun, live.words());
      alone(findings, name, rows.onlyShadow(), noun, "the shadow");
    }
    if (rows.split() != null) {
      for (RowsReport.Flag flag : rows.split().flags()) {
        findings.add(
            new Finding(flag.column(), name + ": " + flag.column() + ": " + flag.summary() + "."));
      }
    }
  }

  private static void alone(
      List<Finding> findings, String name, @Nullable Long count, String noun, String side) {
    if (count != null && count > 0) {
      String counted = ReportText.count(count, noun);
      findings.add(
          new Finding(
              counted + " of " + name + " only on " + side,
              name + ": " + counted + " only on " + side + "."));
    }
  }

  /** A rare job type that always fails can hide inside a route's low error rate. */
  private static void failsMore(
      List<Finding> findings, String type, Map<String, JobTypeReport> sides) {
    JobTypeReport legacy = sides.get(Side.LEGACY.label());
    JobTypeReport candidate = sides.get(Side.CANDIDATE.label());
    if (legacy == null || candidate == null || legacy.success() + legacy.failed() == 0) {
      return;
    }
    long finished = candidate.success() + candidate.failed();
    long legacyFinished = legacy.success() + legacy.failed();
    double expected = finished * (legacy.failed() + 1.0) / (legacyFinished + 1);
    if (candidate.failed() >= 3 && candidate.failed() > expected + 4 * Math.sqrt(expected)) {
      findings.add(
          new Finding(
              "failures of " + type,
              "%s fails in %s of messages on the candidate, and in %s on legacy."
                  .formatted(
                      type,
                      ReportText.percent(ReportText.rate(candidate.failed(), finished)),
                      ReportText.percent(ReportText.rate(legacy.failed(), legacyFinished)))));
    }
  }
}
