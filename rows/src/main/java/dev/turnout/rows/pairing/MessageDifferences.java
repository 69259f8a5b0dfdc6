package dev.turnout.rows.pairing;

import dev.turnout.rows.DifferenceCause;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.ShownValue;
import dev.turnout.rows.UnevenEffect;
import dev.turnout.rows.values.Diagnosis;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The differences of one message, with one example for each column, call or field. */
public final class MessageDifferences {
  private final Map<String, Diagnosis> byColumn = new LinkedHashMap<>();
  private final Map<String, ShownValue> legacy = new LinkedHashMap<>();
  private final Map<String, ShownValue> shadow = new LinkedHashMap<>();

  /** A value is null where its side has none. */
  public void add(
      String column, Diagnosis diagnosis, @Nullable Value ofLegacy, @Nullable Value ofShadow) {
    if (byColumn.putIfAbsent(column, diagnosis) == null) {
      show(legacy, column, ofLegacy);
      show(shadow, column, ofShadow);
    }
  }

  /** {@code deed} completes "only legacy", as in "inserts a row". */
  public void addAlone(String name, boolean byLegacy, String deed) {
    add(
        name,
        Diagnosis.of(
            DifferenceCause.ONE_SIDED, (byLegacy ? "only legacy " : "only the shadow ") + deed),
        null,
        null);
    (byLegacy ? legacy : shadow).putIfAbsent(name, new ShownValue("present", "present"));
  }

  /** Takes how many effects of a type each side had. */
  public void addUneven(String type, long ofLegacy, long ofShadow) {
    String words = "sent " + UnevenEffect.counts(ofLegacy, ofShadow);
    if (byColumn.putIfAbsent(type, Diagnosis.of(DifferenceCause.ONE_SIDED, words)) == null) {
      legacy.put(type, UnevenTally.times(ofLegacy));
      shadow.put(type, UnevenTally.times(ofShadow));
    }
  }

  private static void show(Map<String, ShownValue> side, String column, @Nullable Value value) {
    if (value != null) {
      side.put(column, ValueText.show(value, DifferenceTally.EXAMPLE_CHARS));
    }
  }

  public boolean isEmpty() {
    return byColumn.isEmpty();
  }

  /** Counts the message as one pair. {@code message} comes back in examples. */
  public void countIn(DifferenceTally tally, String message) {
    if (isEmpty()) {
      tally.matched(1);
    } else {
      tally.mismatched(byColumn, () -> new RowResult.Example(message, Map.of(), legacy, shadow));
    }
  }
}
