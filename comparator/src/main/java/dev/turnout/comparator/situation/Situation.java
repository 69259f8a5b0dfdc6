package dev.turnout.comparator.situation;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/**
 * What someone who glances at a route wants to know. Commands in its sentences are in backticks.
 *
 * @param headline the worst problem in a few words, or else how the route is doing
 * @param problems what is wrong, the worst first; empty when nothing is
 * @param traffic where the messages go
 * @param differences how the new consumer differs from legacy, or a sentence on why none is listed
 * @param next what Turnout will do if left alone
 * @param actions what to do, the most urgent first; never empty
 */
public record Situation(
    Severity severity,
    String headline,
    List<String> problems,
    String traffic,
    List<String> differences,
    String next,
    List<String> actions) {

  /** From best to worst. */
  public enum Severity {
    /** The new consumer is within its limits, and nothing is wrong. */
    OK("All well"),
    /** Nothing is wrong, and nothing is proven either. */
    WAITING("No verdict yet"),
    /** Someone should look, but live messages are being processed. */
    WARNING("Needs a look"),
    /** Live messages are failing or waiting, or have failed, or nothing guards them. */
    CRITICAL("Serious problem");

    private final String words;

    Severity(String words) {
      this.words = words;
    }

    public String words() {
      return words;
    }

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A pure function: it reads neither a clock nor a store. */
  public static Situation of(RouteFacts facts) {
    return new Narrator(facts).situation();
  }
}
