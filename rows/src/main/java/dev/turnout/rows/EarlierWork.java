package dev.turnout.rows;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowAges.Age;
import dev.turnout.rows.RowAges.Stamp;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.spill.HashedKeys;
import dev.turnout.rows.spill.KeyGroups;
import dev.turnout.rows.spill.Spool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows that differ, then takes out those that a key's past explains or may explain. The
 * others go back to the judge as differences. Used once.
 */
@SuppressWarnings("EnumOrdinal") // An age is spooled as one byte.
final class EarlierWork implements KeyJudge.Differences, AutoCloseable {
  private static final Age[] AGES = Age.values();

  private final RowsConfig config;
  private final Layout layout;
  private final Scope scope;
  private final KeyJudge judge;
  private final Tally tally;
  private final long budgetBytes;

  /** Each is tagged with its {@link #hash}. */
  private final Spool onlyLegacy = new Spool();

  /** Legacy's row, if any, and then the shadow's. The tag is the length of legacy's. */
  private final Spool others = new Spool();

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
  }

  @Override
  public void add(@Nullable Packed legacy, @Nullable Packed shadow) {
    if (shadow == null) {
      onlyLegacy.add(hash(requireNonNull(legacy)), legacy.bytes());
    } else {
      byte[] first = legacy == null ? new byte[0] : legacy.bytes();
      others.add(first.length, joined(first, shadow.bytes()));
    }
  }

  void settle(Side reference, RowEvidence evidence, KeyHistory history) {
    if (onlyLegacy.records() + others.records() == 0) {
      return;
    }
    KeyAccounts accounts = new KeyAccounts(scope, history);
    try (KeyGroups byKey = new KeyGroups(budgetBytes)) {
      long older = 0;
      if (onlyLegacy.records() > 0) {
        RowsConfig.Rows rows = reference == Side.LEGACY ? config.legacy() : config.candidate();
        try (RowSource source =
            RowSource.open(reference.label(), rows, config.timeout(), evidence)) {
          older = date(source, accounts, byKey);
        }
      }
      // The ledger can be long, so it is read only for what the rows leave open.
      if (older == onlyLegacy.records() + others.records()) {
        tally.notCompared(NotCompared.OLDER, older);
        return;
      }
      try (RowSource reported = RowSource.reported(config.other(), accounts::readEarlier)) {
        reported.read(
            layout.columns(false), null, row -> byKey.add(layout.keyHash(row, false), false, row));
      }
      byKey.forEach((alone, reported) -> settleAlone(alone, reported, accounts));
    }
    others.forEach((length, both) -> settleOther((int) length, both, accounts));
    tally.missedPart(accounts.missedPart());
  }

  /**
   * Reads legacy's rows again, now with their stamps, and adds each that stands alone to the
   * groups, behind its age. Returns how many are plainly older.
   */
  private long date(RowSource source, KeyAccounts accounts, KeyGroups byKey) {
    RowAges ages = new RowAges(layout, source.columns(), accounts.routed());
    HashedKeys alone = HashedKeys.of(onlyLegacy);
    long[] older = {0};
    try (KeyGroups twins = new KeyGroups(budgetBytes);
        Spool dated = new Spool()) {
      onlyLegacy.forEach((hash, row) -> twins.add(hash, true, row));
      scope.read(
          source,
          true,
          ages.columns(),
          RowComparer::stopIfInterrupted,
          bytes -> {
            Packed row = new Packed(bytes);
            int slot = slotOf(row, true);
            if (slot >= 0) {
              accounts.addLegacyRow(slot);
            }
            if (alone.contains(hash(row))) {
              twins.add(hash(row), false, bytes);
            } else if (!judge.isPending(row, true)) {
              ages.paired(ages.stamp(row));
            }
          });
      twins.forEach((rows, stamped) -> stampAlone(rows, stamped, ages, dated));
      dated.forEach(
          (time, idAndRow) -> {
            Age age = ages.of(new Stamp(time, ByteBuffer.wrap(idAndRow).getLong()));
            byte[] row = Arrays.copyOfRange(idAndRow, Long.BYTES, idAndRow.length);
            older[0] += isOlder(age, slotOf(new Packed(row), true)) ? 1 : 0;
            byKey.add(
                layout.keyHash(row, true), true, joined(new byte[] {(byte) age.ordinal()}, row));
          });
    }
    return older[0];
  }

  /**
   * Of rows that are equal but for their stamps, the oldest stand alone and the rest are paired.
   */
  private static void stampAlone(
      List<byte[]> alone, List<byte[]> stamped, RowAges ages, Spool dated) {
    List<Stamp> stamps =
        stamped.stream()
            .map(row -> ages.stamp(new Packed(row)))
            .sorted(Stamp.OLDEST_FIRST)
            .toList();
    for (int at = 0; at < alone.size(); at++) {
      Stamp stamp = at < stamps.size() ? stamps.get(at) : Stamp.UNKNOWN;
      byte[] id = ByteBuffer.allocate(Long.BYTES).putLong(stamp.id()).array();
      dated.add(stamp.time(), joined(id, alone.get(at)));
    }
    stamps.stream().skip(alone.size()).forEach(ages::paired);
  }

  /** Where the shadow has no row at all for the key, it may have missed an update. */
  private boolean isOlder(Age age, int slot) {
    return age == Age.UNCHANGED
        || (age == Age.CREATED_BEFORE && slot >= 0 && scope.hasShadowRows(slot));
  }

  /** An earlier report explains one row, and the oldest choose first. */
  private void settleAlone(List<byte[]> alone, List<byte[]> reported, KeyAccounts accounts) {
    List<Packed> unused = reported.stream().map(Packed::new).toList();
    for (Age age : AGES) {
      List<Packed> rows = new ArrayList<>();
      for (byte[] row : alone) {
        if (row[0] == age.ordinal()) {
          rows.add(new Packed(Arrays.copyOfRange(row, 1, row.length)));
        }
      }
      if (rows.isEmpty()) {
        continue;
      }
      Pairing<Packed> pairing = judge.pair(rows, unused);
      tally.notCompared(NotCompared.OLDER, pairing.matched());
      Stream.concat(
              pairing.onlyLegacy().stream(),
              pairing.mismatched().stream().map(Pairing.Pair::legacy))
          .forEach(row -> count(excuse(age, slotOf(row, true), accounts), row, null));
      unused =
          Stream.concat(
                  pairing.onlyShadow().stream(),
                  pairing.mismatched().stream().map(Pairing.Pair::shadow))
              .toList();
    }
  }

  private @Nullable NotCompared excuse(Age age, int slot, KeyAccounts accounts) {
    if (isOlder(age, slot)) {
      return NotCompared.OLDER;
    } else if (slot < 0) {
      return null;
    }
    NotCompared excuse = accounts.excuse(slot);
    if (age == Age.RECENT || (age != Age.CREATED_BEFORE && accounts.accountsForRows(slot))) {
      return excuse;
    } else if (age == Age.COUNTED_BEFORE && scope.hasShadowRows(slot)) {
      return NotCompared.OLDER;
    }
    return excuse == null ? NotCompared.UNKNOWN_AGE : excuse;
  }

  private void settleOther(int legacyLength, byte[] both, KeyAccounts accounts) {
    Packed legacy = legacyLength == 0 ? null : new Packed(Arrays.copyOf(both, legacyLength));
    Packed shadow = new Packed(Arrays.copyOfRange(both, legacyLength, both.length));
    int slot = slotOf(shadow, false);
    count(slot < 0 ? null : accounts.excuse(slot), legacy, shadow);
  }

  private void count(
      @Nullable NotCompared excuse, @Nullable Packed legacy, @Nullable Packed shadow) {
    if (excuse == null) {
      judge.count(legacy, shadow);
    } else {
      tally.notCompared(excuse, 1);
    }
  }

  private int slotOf(Packed row, boolean ofLegacy) {
    return scope.slotOf(layout.foldedKeyOf(row, ofLegacy));
  }

  /** The same for a row with and without its stamps. */
  private long hash(Packed row) {
    return row.hash(layout.read().size(), Layout.HASHER);
  }

  private static byte[] joined(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }

  @Override
  public void close() {
    try (others) {
      onlyLegacy.close();
    }
  }
}
