package dev.turnout.rows.history;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.KeyHistory;
import dev.turnout.rows.NotCompared;
import dev.turnout.rows.RowComparer;
import dev.turnout.rows.RowEvidence;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.history.RowAgeEstimator.Age;
import dev.turnout.rows.pairing.DifferenceTally;
import dev.turnout.rows.pairing.KeyJudge;
import dev.turnout.rows.pairing.Pairing;
import dev.turnout.rows.selection.ColumnLayout;
import dev.turnout.rows.selection.RowScope;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.spill.RowGrouper;
import dev.turnout.rows.spill.Spool;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the rows that differ, and leaves out those that a key's earlier messages may explain.
 * The rest go back to {@link KeyJudge} as differences. A row's own timestamps and id decide first.
 * The ledger can be long, so it is read only for the undecided rows. Use an instance once.
 */
public final class EarlierWorkFilter implements KeyJudge.Differences, AutoCloseable {
  private final RowsConfig config;
  private final ColumnLayout layout;
  private final RowScope scope;
  private final KeyJudge judge;
  private final DifferenceTally tally;
  private final long budgetBytes;

  /** Whether the shadow's rows are only what it reported for the recent messages. */
  private final boolean shadowReportsRows;

  // The discrepancies at each stage: without ages, with legacy's age, and still undecided.
  private final Spool undated = new Spool();
  private final Spool legacyDated = new Spool();
  private final Spool open = new Spool();

  private boolean anyShadowRow;

  public EarlierWorkFilter(
      RowsConfig config,
      ColumnLayout layout,
      RowScope scope,
      KeyJudge judge,
      DifferenceTally tally,
      long budgetBytes) {
    this.config = config;
    this.layout = layout;
    this.scope = scope;
    this.judge = judge;
    this.tally = tally;
    this.budgetBytes = budgetBytes;
    shadowReportsRows = config.other().database() == null;
  }

  @Override
  public void add(@Nullable PackedRow legacy, @Nullable PackedRow shadow) {
    anyShadowRow |= shadow != null;
    undated.add(0, new Discrepancy(legacy, shadow).bytes());
  }

  public void settle(Side reference, RowEvidence evidence, KeyHistory history) {
    if (undated.records() == 0 && !(shadowReportsRows && tally.pairs() > 0)) {
      return;
    }
    KeyMessageCounts counts = new KeyMessageCounts(scope, history);
    dateLegacy(reference, evidence, counts);
    if (!shadowReportsRows && anyShadowRow) {
      dateShadow(evidence, counts);
    } else {
      forEach(legacyDated, this::settleByAge);
    }
    if (open.records() > 0) {
      settleByLedger(counts);
    }
  }

  private void dateLegacy(Side reference, RowEvidence evidence, KeyMessageCounts counts) {
    RowsConfig.Rows rows = reference == Side.LEGACY ? config.legacy() : config.candidate();
    try (RowSource source =
        RowSource.open(reference.label(), rows, config.timeout(), evidence::inertRows)) {
      RowAgeEstimator ages =
          new RowAgeEstimator(layout, true, source.columns(), counts.work(true), shadowReportsRows);
      boolean datesMatches = shadowReportsRows && ages.hasTimes();
      if (undated.records() == 0 && !datesMatches) {
        return;
      }
      try (RowStampReader stamps =
          new RowStampReader(layout, true, ages, datesMatches, budgetBytes)) {
        stamps.read(
            source,
            scope,
            judge,
            undated,
            row -> counts.addLegacyRow(scope.slotOf(layout.foldedKeyOf(row, true))));
        stamps.forEachDiscrepancy(dated -> legacyDated.add(0, dated.bytes()));
        stamps.forEachOldMatch(this::unmatch);
      }
    }
  }

  private void dateShadow(RowEvidence evidence, KeyMessageCounts counts) {
    try (RowSource source =
        RowSource.open(
            Side.SHADOW.label(), config.other(), config.timeout(), evidence::inertRows)) {
      RowAgeEstimator ages =
          new RowAgeEstimator(layout, false, source.columns(), counts.work(false), false);
      if (!ages.hasTimes()) {
        forEach(legacyDated, this::settleByAge);
        return;
      }
      try (RowStampReader stamps = new RowStampReader(layout, false, ages, false, budgetBytes)) {
        stamps.read(source, scope, judge, legacyDated, row -> {});
        stamps.forEachDiscrepancy(this::settleByAge);
      }
    }
  }

  /** Takes back a match with an old legacy row: the shadow's row is an update, or one too many. */
  private void unmatch(PackedRow legacy, boolean hasRecentDuplicate) {
    tally.matched(-1);
    if (judge.isPending(legacy, true)) {
      tally.pending(2);
    } else if (hasRecentDuplicate) {
      tally.notCompared(NotCompared.OLDER, 1);
      judge.countRepeat(legacy);
    } else {
      tally.notCompared(NotCompared.UNKNOWN_AGE, 1);
    }
  }

  private void settleByAge(Discrepancy rows) {
    int slot = slotOf(rows);
    boolean isNew =
        rows.legacy() == null
            ? shadowReportsRows || rows.shadowAge() == Age.NEW
            : rows.legacyAge() == Age.NEW;
    // Where the shadow has no row at all for the key, it may have missed an update.
    boolean isOlder =
        rows.legacyAge() == Age.UNCHANGED
            || (rows.legacyAge() == Age.CREATED_BEFORE && slot >= 0 && scope.hasShadowRows(slot));
    if (rows.shadow() == null && isOlder) {
      count(NotCompared.OLDER, rows);
    } else if (isNew || slot < 0) {
      count(null, rows);
    } else {
      open.add(0, rows.bytes());
    }
  }

  private void settleByLedger(KeyMessageCounts counts) {
    try (RowGrouper byKey = new RowGrouper(budgetBytes)) {
      try (RowSource reported = RowSource.reported(config.other(), counts::readEarlier)) {
        reported.read(
            layout.columns(false), null, row -> byKey.add(layout.keyHash(row, false), false, row));
      } catch (RowsException e) {
        RowComparer.stopIfInterrupted();
        if (tally.differing() == 0) {
          throw e;
        }
        // Some differences are certain. Failing here would keep them from aborting the rollout.
        tally.notCompared(NotCompared.UNKNOWN_HISTORY, open.records());
        return;
      }
      forEach(
          open,
          rows -> {
            if (rows.shadow() == null) {
              byKey.add(
                  layout.keyHash(requireNonNull(rows.legacy()).bytes(), true), true, rows.bytes());
            } else {
              count(reasonForShadowRow(rows, counts), rows);
            }
          });
      byKey.forEach((alone, reported) -> settleAlone(alone, reported, counts));
    }
  }

  /** Decides on rows that only legacy has. An earlier report explains one row, oldest first. */
  private void settleAlone(List<byte[]> alone, List<byte[]> reported, KeyMessageCounts counts) {
    List<Discrepancy> all = alone.stream().map(Discrepancy::of).toList();
    List<PackedRow> unused = reported.stream().map(PackedRow::new).toList();
    for (Age age : Age.values()) {
      List<PackedRow> rows =
          all.stream()
              .filter(row -> row.legacyAge() == age)
              .map(row -> requireNonNull(row.legacy()))
              .toList();
      if (rows.isEmpty()) {
        continue;
      }
      Pairing<PackedRow> pairing = judge.pair(rows, unused);
      // A recent update may have restored an old value, and the shadow may have missed that update.
      tally.notCompared(
          age == Age.RECENT ? NotCompared.UNKNOWN_AGE : NotCompared.OLDER, pairing.matched());
      Stream.concat(
              pairing.onlyLegacy().stream(),
              pairing.mismatched().stream().map(Pairing.Pair::legacy))
          .map(row -> new Discrepancy(row, null))
          .forEach(row -> count(reasonForLegacyRow(age, slotOf(row), counts), row));
      unused =
          Stream.concat(
                  pairing.onlyShadow().stream(),
                  pairing.mismatched().stream().map(Pairing.Pair::shadow))
              .toList();
    }
  }

  private @Nullable NotCompared reasonForLegacyRow(Age age, int slot, KeyMessageCounts counts) {
    NotCompared reason = counts.whyNotCompared(slot, true);
    if (age.isRecent()) {
      return reason;
    } else if (shadowReportsRows && counts.takeRowOfMissedCopy(slot)) {
      return NotCompared.OLDER;
    } else if ((age == Age.UNKNOWN || age == Age.COUNTED_BEFORE) && counts.accountsForRows(slot)) {
      return reason;
    } else if (age == Age.COUNTED_BEFORE && counts.lowIdsAreOlder(slot)) {
      return NotCompared.OLDER;
    }
    return reason == null ? NotCompared.UNKNOWN_AGE : reason;
  }

  /** For a pair or a shadow-only row. A row that was just reported is from the current version. */
  private @Nullable NotCompared reasonForShadowRow(Discrepancy rows, KeyMessageCounts counts) {
    int slot = slotOf(rows);
    NotCompared reason = counts.whyNotCompared(slot, !shadowReportsRows);
    Age shadow = rows.shadowAge();
    boolean seemsOld =
        rows.isPair()
            ? rows.legacyAge() == Age.UNCHANGED && !shadow.isRecent()
            : shadow == Age.UNCHANGED || shadow == Age.CREATED_BEFORE;
    if (shadowReportsRows || !seemsOld || !counts.isReturning(slot)) {
      return reason;
    }
    // A shadow can corrupt a row without dating it, or keep one that legacy has just deleted.
    if (reason == null) {
      return NotCompared.UNKNOWN_AGE;
    }
    boolean known =
        rows.isPair() && shadow == Age.UNCHANGED && reason != NotCompared.UNKNOWN_HISTORY;
    return known ? NotCompared.OLDER : reason;
  }

  private void count(@Nullable NotCompared reason, Discrepancy rows) {
    if (reason == null) {
      judge.count(rows.legacy(), rows.shadow());
    } else {
      tally.notCompared(reason, 1);
    }
  }

  private int slotOf(Discrepancy rows) {
    return scope.slotOf(rows.foldedKey(layout));
  }

  private static void forEach(Spool spool, Consumer<Discrepancy> each) {
    spool.forEach((unused, bytes) -> each.accept(Discrepancy.of(bytes)));
  }

  @Override
  public void close() {
    try (legacyDated;
        open) {
      undated.close();
    }
  }
}
