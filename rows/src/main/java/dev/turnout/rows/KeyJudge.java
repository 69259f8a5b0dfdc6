package dev.turnout.rows;

import static java.util.Objects.requireNonNull;

import dev.turnout.rows.RowResult.Example;
import dev.turnout.rows.sources.Column;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.values.Diagnosis;
import dev.turnout.rows.values.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares the rows of one key at a time by value, and counts the results in a {@link Tally}. */
final class KeyJudge {
  /** Receives a pair that differs, or a row without a partner. */
  interface Differences {
    void add(@Nullable Packed legacy, @Nullable Packed shadow);
  }

  private final Layout layout;
  private final Scope scope;
  private final Supplier<Scope> findPending;
  private @Nullable Scope pending;
  private final Tally tally;
  private final DifferingKeys.Builder differing = new DifferingKeys.Builder();
  private final Pairing.Rules<Packed> rules =
      new Pairing.Rules<>(this::distance, this::fingerprint);

  /** Finding the pending keys waits for the ledger, so it is put off until the first difference. */
  KeyJudge(Layout layout, Scope scope, Supplier<Scope> findPending, Tally tally) {
    this.layout = layout;
    this.scope = scope;
    this.findPending = findPending;
    this.tally = tally;
  }

  /** Counts the rows that match or are pending, and passes the others to {@code rest}. */
  void judge(List<byte[]> legacy, List<byte[]> shadow, Differences rest) {
    Pairing<Packed> pairing = pair(unpack(legacy), unpack(shadow));
    tally.matched(pairing.matched());
    for (Pairing.Pair<Packed> pair : pairing.mismatched()) {
      if (isPending(pair.legacy(), true)) {
        tally.pending(2);
      } else {
        rest.add(pair.legacy(), pair.shadow());
      }
    }
    pairing.onlyLegacy().forEach(row -> alone(row, true, rest));
    pairing.onlyShadow().forEach(row -> alone(row, false, rest));
  }

  Pairing<Packed> pair(List<Packed> legacy, List<Packed> shadow) {
    return Pairing.of(legacy, shadow, rules);
  }

  /** Counts a difference. */
  void count(@Nullable Packed legacy, @Nullable Packed shadow) {
    boolean ofLegacy = legacy != null;
    differing.add(layout.foldedKeyOf(requireNonNull(ofLegacy ? legacy : shadow), ofLegacy));
    if (legacy != null && shadow != null) {
      tally.mismatched(diagnose(new Pairing.Pair<>(legacy, shadow)), () -> example(legacy, shadow));
    } else {
      tally.alone(ofLegacy, () -> example(legacy, shadow));
    }
  }

  /** Counts a row that only the shadow has, and that equals this one of legacy's. */
  void countRepeat(Packed legacy) {
    differing.add(layout.foldedKeyOf(legacy, true));
    tally.alone(
        false,
        () -> {
          Example equal = example(legacy, null);
          return new Example(equal.routeKey(), equal.key(), Map.of(), equal.legacy());
        });
  }

  /** Called once, when all keys are judged. */
  DifferingKeys differingKeys() {
    return differing.build();
  }

  boolean isPending(Packed row, boolean legacy) {
    if (pending == null) {
      pending = findPending.get();
    }
    return pending.contains(layout.foldedKeyOf(row, legacy));
  }

  /** Like {@link #isPending}, but false if the pending keys have not been loaded yet. */
  boolean isKnownPending(Packed row, boolean legacy) {
    return pending != null && isPending(row, legacy);
  }

  private void alone(Packed row, boolean legacy, Differences rest) {
    if (isPending(row, legacy)) {
      tally.pending(1);
    } else {
      rest.add(legacy ? row : null, legacy ? null : row);
    }
  }

  private static List<Packed> unpack(List<byte[]> rows) {
    List<Packed> unpacked = new ArrayList<>(rows.size());
    rows.forEach(row -> unpacked.add(new Packed(row)));
    return unpacked;
  }

  private int distance(Packed legacy, Packed shadow) {
    int apart = 0;
    for (Field field : layout.compared()) {
      apart += field.equal(legacy, shadow) ? 0 : 1;
    }
    return apart;
  }

  /** Fields with a tolerance go last, so that rows which differ only in those sort together. */
  private String fingerprint(Packed row, boolean ofLegacy) {
    return layout.compared().stream()
        .sorted(Comparator.comparing(field -> field.tolerance() != null))
        .map(field -> field.fingerprint(row, ofLegacy))
        .collect(Collectors.joining("\0"));
  }

  private Map<String, Diagnosis> diagnose(Pairing.Pair<Packed> pair) {
    Map<String, Diagnosis> byColumn = new LinkedHashMap<>();
    for (Field field : layout.compared()) {
      if (!field.equal(pair.legacy(), pair.shadow())) {
        boolean legacyLacks = field.legacy().equals(Column.ABSENT);
        byColumn.put(
            field.name(),
            legacyLacks || field.shadow().equals(Column.ABSENT)
                ? Diagnosis.missing(field.name(), legacyLacks)
                : Diagnosis.of(
                    field.name(),
                    field.value(pair.legacy(), true),
                    field.value(pair.shadow(), false)));
      }
    }
    return byColumn;
  }

  private Example example(@Nullable Packed legacy, @Nullable Packed shadow) {
    boolean ofLegacy = legacy != null;
    Packed row = requireNonNull(ofLegacy ? legacy : shadow);
    return new Example(
        layout.routeKey().value(row, ofLegacy) instanceof Value.Null
            ? null
            : scope.messageKeyOf(row, ofLegacy),
        Layout.show(layout.key(), row, ofLegacy, Tally.EXAMPLE_CHARS),
        legacy == null
            ? Map.of()
            : Layout.show(layout.compared(), legacy, true, Tally.EXAMPLE_CHARS),
        shadow == null
            ? Map.of()
            : Layout.show(layout.compared(), shadow, false, Tally.EXAMPLE_CHARS));
  }
}
