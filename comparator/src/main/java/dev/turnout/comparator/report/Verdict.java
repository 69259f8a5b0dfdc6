package dev.turnout.comparator.report;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;

/** A check's or a report's result, from best to worst. */
public enum Verdict {
  PASS,
  INCONCLUSIVE,
  ABORT;

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Inconclusive when there are no verdicts, because no evidence is never a pass. */
  public static Verdict worst(Stream<Verdict> verdicts) {
    return verdicts.max(Comparator.naturalOrder()).orElse(INCONCLUSIVE);
  }
}
