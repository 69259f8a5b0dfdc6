package dev.turnout.rows;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowAges.Age;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.spill.KeyGroups;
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
final class EarlierWork implements KeyJudge.Differences, AutoCloseable {
  private final RowsConfig config;
  private final Layout layout;
  private final Scope scope;
  private final KeyJudge judge;
  private final Tally tally;
  private final long budgetBytes;

  /** Whether the shadow's rows are only what it reported for the recent messages. */
  private final boolean inert;

  // The discrepancies at each stage: without ages, with legacy's age, and still undecided.
  private final Spool undated = new Spool();
  private final Spool legacyDated = new Spool();
  private final Spool open = new Spool();

  private boolean anyShadowRow;

  EarlierWork(
      RowsConfig config,
      Layout layout,
      Scope scope,
      KeyJudge judge,
      Tally tally,
      long budgetBytes) {
    this.config = config;
    this.layout = layout;
    this.scope = scope;
    this.judge = judge;
    this.tally = tally;
    this.budgetBytes = budgetBytes;
    inert = config.other().database() == null;
  }

  @Override
  public void add(@Nullable Packed legacy, @Nullable Packed shadow) {
    anyShadowRow |= shadow != null;
    undated.add(0, new Discrepancy(legacy, shadow).bytes());
  }

  void settle(Side reference, RowEvidence evidence, KeyHistory history) {
    if (undated.records() == 0 && !(inert && tally.pairs() > 0)) {
      return;
    }
    KeyAccounts accounts = new KeyAccounts(scope, history);
    dateLegacy(reference, evidence, accounts);
    if (!inert && anyShadowRow) {
      dateShadow(evidence, accounts);
    } else {
      forEach(legacyDated, this::settleByAge);
    }
    if (open.records() > 0) {
      settleByLedger(accounts);
    }
  }

  private void dateLegacy(Side reference, RowEvidence evidence, KeyAccounts accounts) {
    RowsConfig.Rows rows = reference == Side.LEGACY ? config.legacy() : config.candidate();
    try (RowSource source = RowSource.open(reference.label(), rows, config.timeout(), evidence)) {
      RowAges ages = new RowAges(layout, true, source.columns(), accounts.work(true), inert);
      boolean datesMatches = inert && ages.hasTimes();
      if (undated.records() == 0 && !datesMatches) {
        return;
      }
      try (RowDating dating = new RowDating(layout, true, ages, datesMatches, budgetBytes)) {
        dating.read(
            source,
            scope,
            judge,
            undated,
            row -> accounts.addLegacyRow(scope.slotOf(layout.foldedKeyOf(row, true))));
        dating.forEachDiscrepancy(dated -> legacyDated.add(0, dated.bytes()));
        dating.forEachOldMatch(this::unmatch);
      }
    }
  }

  private void dateShadow(RowEvidence evidence, KeyAccounts accounts) {
    try (RowSource source =
        RowSource.open(Side.SHADOW.label(), config.other(), config.timeout(), evidence)) {
      RowAges ages = new RowAges(layout, false, source.columns(), accounts.work(false), false);
      if (!ages.hasTimes()) {
        forEach(legacyDated, this::settleByAge);
        return;
      }
      try (RowDating dating = new RowDating(layout, false, ages, false, budgetBytes)) {
        dating.read(source, scope, judge, legacyDated, row -> {});
        dating.forEachDiscrepancy(this::settleByAge);
      }
    }
  }

  /** Takes back a match with an old legacy row: the shadow's row is an update, or one too many. */
  private void unmatch(Packed legacy, boolean hasRecentTwin) {
    tally.matched(-1);
    if (judge.isPending(legacy, true)) {
      tally.pending(2);
    } else if (hasRecentTwin) {
      tally.notCompared(NotCompared.OLDER, 1);
      judge.countRepeat(legacy);
    } else {
      tally.notCompared(NotCompared.UNKNOWN_AGE, 1);
    }
  }

  private void settleByAge(Discrepancy rows) {
    int slot = slotOf(rows);
    boolean isNew =
        rows.legacy() == null ? inert || rows.shadowAge() == Age.NEW : rows.legacyAge() == Age.NEW;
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

  private void settleByLedger(KeyAccounts accounts) {
    try (KeyGroups byKey = new KeyGroups(budgetBytes)) {
      try (RowSource reported = RowSource.reported(config.other(), accounts::readEarlier)) {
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
              count(excuseShadowRow(rows, accounts), rows);
            }
          });
      byKey.forEach((alone, reported) -> settleAlone(alone, reported, accounts));
    }
  }

  /** Decides on rows that only legacy has. An earlier report explains one row, oldest first. */
  private void settleAlone(List<byte[]> alone, List<byte[]> reported, KeyAccounts accounts) {
    List<Discrepancy> all = alone.stream().map(Discrepancy::of).toList();
    List<Packed> unused = reported.stream().map(Packed::new).toList();
    for (Age age : Age.values()) {
      List<Packed> rows =
          all.stream()
              .filter(row -> row.legacyAge() == age)
              .map(row -> requireNonNull(row.legacy()))
              .toList();
      if (rows.isEmpty()) {
        continue;
      }
      Pairing<Packed> pairing = judge.pair(rows, unused);
      // A recent update may have restored an old value, and the shadow may have missed that update.
      tally.notCompared(
          age == Age.RECENT ? NotCompared.UNKNOWN_AGE : NotCompared.OLDER, pairing.matched());
      Stream.concat(
              pairing.onlyLegacy().stream(),
              pairing.mismatched().stream().map(Pairing.Pair::legacy))
          .map(row -> new Discrepancy(row, null))
          .forEach(row -> count(excuseAlone(age, slotOf(row), accounts), row));
      unused =
          Stream.concat(
                  pairing.onlyShadow().stream(),
                  pairing.mismatched().stream().map(Pairing.Pair::shadow))
              .toList();
    }
  }

  private @Nullable NotCompared excuseAlone(Age age, int slot, KeyAccounts accounts) {
    NotCompared excuse = accounts.excuse(slot, true);
    if (age.isRecent()) {
      return excuse;
    } else if (inert && accounts.takeRowOfMissedCopy(slot)) {
      return NotCompared.OLDER;
    } else if ((age == Age.UNKNOWN || age == Age.COUNTED_BEFORE)
        && accounts.accountsForRows(slot)) {
      return excuse;
    } else if (age == Age.COUNTED_BEFORE && accounts.lowIdsAreOlder(slot)) {
      return NotCompared.OLDER;
    }
    return excuse == null ? NotCompared.UNKNOWN_AGE : excuse;
  }

  /** For a pair or a shadow-only row. A row that was just reported is from the current version. */
  private @Nullable NotCompared excuseShadowRow(Discrepancy rows, KeyAccounts accounts) {
    int slot = slotOf(rows);
    NotCompared excuse = accounts.excuse(slot, !inert);
    Age shadow = rows.shadowAge();
    boolean seemsOld =
        rows.isPair()
            ? rows.legacyAge() == Age.UNCHANGED && !shadow.isRecent()
            : shadow == Age.UNCHANGED || shadow == Age.CREATED_BEFORE;
    if (inert || !seemsOld || !accounts.isReturning(slot)) {
      return excuse;
    }
    // A shadow can corrupt a row without dating it, or keep one that legacy has just deleted.
    if (excuse == null) {
      return NotCompared.UNKNOWN_AGE;
    }
    boolean known =
        rows.isPair() && shadow == Age.UNCHANGED && excuse != NotCompared.UNKNOWN_HISTORY;
    return known ? NotCompared.OLDER : excuse;
  }

  private void count(@Nullable NotCompared excuse, Discrepancy rows) {
    if (excuse == null) {
      judge.count(rows.legacy(), rows.shadow());
    } else {
      tally.notCompared(excuse, 1);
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
