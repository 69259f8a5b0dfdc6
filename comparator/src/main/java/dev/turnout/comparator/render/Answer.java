package dev.turnout.comparator.render;

import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.situation.Situation;
import java.util.List;
import java.util.stream.Stream;

/** One line of a report's opening, for the formats that have no template. */
public record Answer(String question, List<String> sentences) {
  static final int DIFFERENCES = 8;

  public static List<Answer> of(Situation situation) {
    return Stream.of(
            new Answer("What is wrong", situation.problems()),
            new Answer("What to do", situation.actions()),
            new Answer("Traffic", List.of(situation.traffic())),
            new Answer("What differs", situation.differences()),
            new Answer("What happens next", List.of(situation.next())))
        .filter(answer -> !answer.sentences().isEmpty())
        .toList();
  }

  /** Cuts a long list of differences, so that the other answers stay on the first screen. */
  public static Situation brief(Situation full) {
    int more = full.differences().size() - DIFFERENCES;
    if (more <= 0) {
      return full;
    }
    String rest =
        "The report lists " + ReportText.number((long) more) + " more under All differences.";
    return new Situation(
        full.severity(),
        full.headline(),
        full.problems(),
        full.traffic(),
        Stream.concat(full.differences().stream().limit(DIFFERENCES), Stream.of(rest)).toList(),
        full.next(),
        full.actions());
  }
}
