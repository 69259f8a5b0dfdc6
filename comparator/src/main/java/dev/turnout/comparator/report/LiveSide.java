package dev.turnout.comparator.report;

import java.util.regex.Pattern;

/** What the shadow was compared with: legacy, at share 100 the candidate, or each for a time. */
public enum LiveSide {
  LEGACY("legacy"),
  CANDIDATE("the candidate"),
  BOTH("the live side");

  private static final Pattern USUAL = Pattern.compile("\\blegacy\\b");

  private final String words;

  LiveSide(String words) {
    this.words = words;
  }

  public static LiveSide of(double pairsWithCandidate, double pairs) {
    if (pairsWithCandidate == 0) {
      return LEGACY;
    }
    return pairsWithCandidate < pairs ? BOTH : CANDIDATE;
  }

  public String words() {
    return words;
  }

  /** For a column's heading. */
  public String title() {
    return switch (this) {
      case LEGACY -> "Legacy";
      case CANDIDATE -> "Candidate";
      case BOTH -> "Live side";
    };
  }

  /** Puts this side in legacy's place, in a phrase that holds none of the user's text. */
  public String in(String phrase) {
    return USUAL.matcher(phrase).replaceAll(words);
  }
}
