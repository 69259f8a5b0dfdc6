package dev.turnout.comparator.render;

import dev.turnout.comparator.situation.Situation;
import java.util.List;
import java.util.stream.Stream;

/** One line of a report's opening, for the formats that have no template. */
public record Answer(String question, List<String> sentences) {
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
}
