package dev.turnout.rows.pairing;

import dev.turnout.rows.RowResult;
import dev.turnout.rows.ShownValue;
import dev.turnout.rows.UnevenEffect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts each type's extra and missing effects apart, so that a common type hides no rare one. */
final class UnevenTally {
  private static final int EXAMPLES = 3;
  private static final int MAX_GROUPS = 2000;

  private record Label(String type, boolean extra) {}

  private final Map<Label, UnevenEffect> groups = new HashMap<>();

  void add(String message, String type, long legacy, long shadow) {
    Label own = new Label(type, shadow > legacy);
    boolean room = groups.size() < MAX_GROUPS || groups.containsKey(own);
    Label label = room ? own : new Label("(other types)", own.extra());
    UnevenEffect sum =
        groups.getOrDefault(label, new UnevenEffect(label.type(), 0, 0, 0, true, List.of()));
    List<RowResult.Example> examples = new ArrayList<>(sum.examples());
    if (examples.size() < EXAMPLES) {
      examples.add(
          new RowResult.Example(
              message,
              Map.of(),
              Map.of(label.type(), times(legacy)),
              Map.of(label.type(), times(shadow))));
    }
    boolean asBefore =
        sum.legacy() == legacy * sum.messages() && sum.shadow() == shadow * sum.messages();
    groups.put(
        label,
        new UnevenEffect(
            label.type(),
            sum.messages() + 1,
            sum.legacy() + legacy,
            sum.shadow() + shadow,
            sum.alike() && asBefore,
            examples));
  }

  /** A count is none of the user's values, so it needs no mask. */
  static ShownValue times(long count) {
    return new ShownValue(UnevenEffect.times(count), UnevenEffect.times(count));
  }

  List<UnevenEffect> result() {
    return groups.values().stream()
        .sorted(
            Comparator.comparingLong((UnevenEffect group) -> -group.messages())
                .thenComparing(UnevenEffect::type)
                .thenComparing(UnevenEffect::words))
        .toList();
  }
}
