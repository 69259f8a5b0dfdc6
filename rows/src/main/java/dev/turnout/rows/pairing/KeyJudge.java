package dev.turnout.rows.pairing;

import static java.util.Objects.requireNonNull;

import dev.turnout.rows.DifferingKeys;
import dev.turnout.rows.RowResult.Example;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.selection.ColumnPair;
import dev.turnout.rows.selection.RowScope;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.SourceColumn;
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

/**
 * Compares the rows of one key at a time by value, and counts the results in a {@link
 * DifferenceTally}.
 */
public final class KeyJudge {
  /** Receives a pair that differs, or a row without a partner. */
  public interface Differences {
    void add(@Nullable PackedRow legacy, @Nullable PackedRow shadow);
  }

  private final ColumnLayout layout;
  private final RowScope scope;
  private final Supplier<RowScope> findPending;
  private @Nullable RowScope pending;
  private final DifferenceTally tally;
  private final DifferingKeys.Builder differing = new DifferingKeys.Builder();
  private final Pairing.Rules<PackedRow> rules =
      new Pairing.Rules<>(this::distance, this::fingerprint);

  /** Finding the pending keys waits for the ledger, so it is put off until the first difference. */
  public KeyJudge(
      ColumnLayout layout, RowScope scope, Supplier<RowScope> findPending, DifferenceTally tally) {
    this.layout = layout;
    this.scope = scope;
    this.findPending = findPending;
    this.tally = tally;
  }

  /** Counts the rows that match or are pending, and passes the others to {@code rest}. */
  public void judge(List<byte[]> legacy, List<byte[]> shadow, Differences rest) {
    Pairing<PackedRow> pairing = pair(unpack(legacy), unpack(shadow));
    tally.matched(pairing.matched());
    pairing.mismatched().forEach(pair -> passUnlessPending(pair.legacy(), pair.shadow(), rest));
    pairing.onlyLegacy().forEach(row -> passUnlessPending(row, null, rest));
    pairing.onlyShadow().forEach(row -> passUnlessPending(null, row, rest));
  }

  public Pairing<PackedRow> pair(List<PackedRow> legacy, List<PackedRow> shadow) {
    return Pairing.of(legacy, shadow, rules);
  }

  /** Counts a difference. */
  public void count(@Nullable PackedRow legacy, @Nullable PackedRow shadow) {
    boolean ofLegacy = legacy != null;
    differing.add(layout.foldedKeyOf(requireNonNull(ofLegacy ? legacy : shadow), ofLegacy));
    if (legacy != null && shadow != null) {
      tally.mismatched(diagnose(legacy, shadow), () -> example(legacy, shadow));
    } else {
      tally.alone(ofLegacy, () -> example(legacy, shadow));
    }
  }

  /** Counts a row that only the shadow has, and that equals this one of legacy's. */
  public void countRepeat(PackedRow legacy) {
    differing.add(layout.foldedKeyOf(legacy, true));
    tally.alone(
        false,
        () -> {
          Example equal = example(legacy, null);
          return new Example(equal.routeKey(), equal.key(), Map.of(), equal.legacy());
        });
  }

  /** Called once, when all keys are judged. */
  public DifferingKeys differingKeys() {
    return differing.build();
  }

  public boolean isPending(PackedRow row, boolean legacy) {
    if (pending == null) {
      pending = findPending.get();
    }
    return pending.contains(layout.foldedKeyOf(row, legacy));
  }

  /** Like {@link #isPending}, but false if the pending keys have not been loaded yet. */
  public boolean isKnownPending(PackedRow row, boolean legacy) {
    return pending != null && isPending(row, legacy);
  }

  private void passUnlessPending(
      @Nullable PackedRow legacy, @Nullable PackedRow shadow, Differences rest) {
    if (isPending(requireNonNull(legacy != null ? legacy : shadow), legacy != null)) {
      tally.pending(legacy != null && shadow != null ? 2 : 1);
    } else {
      rest.add(legacy, shadow);
    }
  }

  private static List<PackedRow> unpack(List<byte[]> rows) {
    List<PackedRow> unpacked = new ArrayList<>(rows.size());
    rows.forEach(row -> unpacked.add(new PackedRow(row)));
    return unpacked;
  }

  private int distance(PackedRow legacy, PackedRow shadow) {
    int apart = 0;
    for (ColumnPair field : layout.compared()) {
      apart += field.equal(legacy, shadow) ? 0 : 1;
    }
    return apart;
  }

  /** Fields with a tolerance go last, so that rows which differ only in those sort together. */
  private String fingerprint(PackedRow row, boolean ofLegacy) {
    return layout.compared().stream()
        .sorted(Comparator.comparing(field -> field.tolerance() != null))
        .map(field -> field.fingerprint(row, ofLegacy))
        .collect(Collectors.joining("\0"));
  }

  private Map<String, Diagnosis> diagnose(PackedRow legacy, PackedRow shadow) {
    Map<String, Diagnosis> byColumn = new LinkedHashMap<>();
    for (ColumnPair field : layout.compared()) {
      if (!field.equal(legacy, shadow)) {
        boolean legacyLacks = field.legacy().equals(SourceColumn.ABSENT);
        byColumn.put(
            field.name(),
            legacyLacks || field.shadow().equals(SourceColumn.ABSENT)
                ? Diagnosis.missing(field.name(), legacyLacks)
                : Diagnosis.of(
                    field.name(), field.value(legacy, true), field.value(shadow, false)));
      }
    }
    return byColumn;
  }

  private Example example(@Nullable PackedRow legacy, @Nullable PackedRow shadow) {
    boolean ofLegacy = legacy != null;
    PackedRow row = requireNonNull(ofLegacy ? legacy : shadow);
    return new Example(
        layout.routeKey().value(row, ofLegacy) instanceof Value.Null
            ? null
            : scope.messageKeyOf(row, ofLegacy),
        ColumnLayout.show(layout.key(), row, ofLegacy, DifferenceTally.EXAMPLE_CHARS),
        legacy == null
            ? Map.of()
            : ColumnLayout.show(layout.compared(), legacy, true, DifferenceTally.EXAMPLE_CHARS),
        shadow == null
            ? Map.of()
            : ColumnLayout.show(layout.compared(), shadow, false, DifferenceTally.EXAMPLE_CHARS));
  }
}
