package dev.turnout.app.check;

import java.util.ArrayList;
import java.util.List;

/** What a check did and found. Each text names its fix. */
public record CheckResult(List<String> created, List<String> errors, List<String> warnings) {
  CheckResult() {
    this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  public boolean passed() {
    return errors.isEmpty();
  }

  void fail(String sentence) {
    errors.add(sentence);
  }

  void warn(String sentence) {
    warnings.add(sentence);
  }
}
