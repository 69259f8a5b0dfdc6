package dev.turnout.rows.selection;

import dev.turnout.config.Percent;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.spill.HashedKeys;
import dev.turnout.rows.spill.Spool;
import dev.turnout.rows.values.KeyFolding;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Selects the rows to compare, by their route key. When the keys are few, the query asks for them,
 * but rows are always filtered here too, so that no database collation affects the result.
 *
 * <p>A key's rows are those that spell it as the message does. Where a side has none, they are
 * those with the same {@linkplain KeyFolding folded spelling}. So a key stored in lower case is
 * found, and two keys that differ only in case stay apart.
 */
public final class RowScope {
  private static final int FEWEST_KEYS_SPELT_TWICE = 3;
  private static final double MOST_SPELT_TWICE = 0.01;

  private record Keys(HashedKeys spelt, HashedKeys folded) {}

  private final ColumnLayout layout;
  private final Percent sample;
  private final KeyLookup lookup = new KeyLookup();
  private final @Nullable Keys keys;

  /** The keys that have rows, by {@link #slotOf}. */
  private final BitSet withRows = new BitSet();

  private final BitSet withShadowRows = new BitSet();

  /** With null keys, every row in the sample is in scope. */
  public RowScope(ColumnLayout layout, Percent sample, @Nullable Consumer<Consumer<String>> keys) {
    this.layout = layout;
    this.sample = sample;
    this.keys = keys == null ? null : collect(keys);
  }

  public long keyCount() {
    return keys == null ? 0 : keys.spelt().size();
  }

  /** How many keys were asked for, counting those that fold alike as one. */
  public long foldedKeyCount() {
    return keys == null ? 0 : keys.folded().size();
  }

  /** How many keys have a row on either side. Complete only once both sides have been read. */
  public synchronized long keysWithRows() {
    return withRows.cardinality();
  }

  public boolean contains(String foldedKey) {
    return keys == null ? isSampled(foldedKey) : keys.folded().contains(hash(foldedKey));
  }

  /** The key's unique index below {@link #slots}, or -1 for a key that was not asked for. */
  public int slotOf(String foldedKey) {
    return keys == null ? -1 : keys.folded().slotOf(hash(foldedKey));
  }

  public int slots() {
    return keys == null ? 0 : keys.folded().slots();
  }

  public synchronized boolean hasShadowRows(int slot) {
    return withShadowRows.get(slot);
  }

  public synchronized boolean hasShadowRows() {
    return !withShadowRows.isEmpty();
  }

  boolean isSampled(String foldedKey) {
    return Long.remainderUnsigned(hash(foldedKey), Percent.BUCKETS) < sample.buckets();
  }

  /** A row's key as its message spells it, where the keys are few enough to be kept. */
  public String messageKeyOf(PackedRow row, boolean ofLegacy) {
    return lookup.messageKey(layout.routeKeyOf(row, ofLegacy), layout.foldedKeyOf(row, ofLegacy));
  }

  /**
   * Streams the side's rows that are in scope. The two sides may be read at once.
   *
   * @param columns the side's columns of the layout, and any more after them
   * @param stopIfCancelled runs for every row fetched, in scope or not
   */
  public void read(
      RowSource source,
      boolean ofLegacy,
      List<SourceColumn> columns,
      Runnable stopIfCancelled,
      Consumer<byte[]> each) {
    if (keys == null) {
      source.read(
          columns,
          null,
          row -> {
            stopIfCancelled.run();
            if (sample.equals(Percent.ALL)
                || isSampled(layout.foldedKeyOf(new PackedRow(row), ofLegacy))) {
              each.accept(row);
            }
          });
    } else if (keyCount() > 0) {
      readKeys(keys, source, ofLegacy, columns, stopIfCancelled, each);
    }
  }

  private void readKeys(
      Keys wanted,
      RowSource source,
      boolean ofLegacy,
      List<SourceColumn> columns,
      Runnable stopIfCancelled,
      Consumer<byte[]> each) {
    BitSet speltAlike = new BitSet();
    BitSet speltOtherwise = new BitSet();
    try (Spool doubtful = new Spool()) {
      source.read(
          columns,
          lookup.in(source, layout.routeKey().column(ofLegacy), stopIfCancelled),
          bytes -> {
            stopIfCancelled.run();
            PackedRow row = new PackedRow(bytes);
            int slot = wanted.folded().slotOf(hash(layout.foldedKeyOf(row, ofLegacy)));
            if (wanted.spelt().contains(hash(layout.routeKeyOf(row, ofLegacy)))) {
              if (slot >= 0) {
                speltAlike.set(slot);
              }
              each.accept(bytes);
            } else if (slot >= 0) {
              speltOtherwise.set(slot);
              doubtful.add(slot, bytes);
            }
          });
      doubtful.forEach(
          (slot, row) -> {
            stopIfCancelled.run();
            if (!speltAlike.get((int) slot)) {
              each.accept(row);
            }
          });
    }
    synchronized (this) {
      withRows.or(speltAlike);
      withRows.or(speltOtherwise);
      if (!ofLegacy) {
        withShadowRows.or(speltAlike);
        withShadowRows.or(speltOtherwise);
      }
    }
    speltOtherwise.and(speltAlike);
    refuseTwoSpellings(wanted, speltOtherwise.cardinality(), speltAlike.cardinality());
  }

  /** A few keys differ only in case by chance. If many do, rows were left out, so this fails. */
  private void refuseTwoSpellings(Keys wanted, int speltTwice, int found) {
    boolean messagesTellThemApart = wanted.spelt().size() > wanted.folded().size();
    if (speltTwice >= FEWEST_KEYS_SPELT_TWICE
        && speltTwice > MOST_SPELT_TWICE * found
        && !messagesTellThemApart) {
      throw new RowsException(
          speltTwice
              + " keys stand in the route_key column "
              + layout.routeKey().name()
              + " both as their messages spell them and in another case or form, so their rows are in"
              + " doubt; use a query that gives each key one spelling, or scope: all");
    }
  }

  private Keys collect(Consumer<Consumer<String>> source) {
    try (Spool folded = new Spool()) {
      HashedKeys spelt =
          HashedKeys.of(hashes -> source.accept(key -> add(key, hashes, folded::add)));
      return new Keys(spelt, HashedKeys.of(folded));
    }
  }

  private void add(String key, LongConsumer speltHashes, LongConsumer foldedHashes) {
    String folded = KeyFolding.folded(key);
    if (isSampled(folded)) {
      speltHashes.accept(hash(layout.routeKeyOf(key)));
      foldedHashes.accept(hash(folded));
      lookup.add(key, folded);
    }
  }

  private static long hash(String key) {
    return ColumnLayout.HASHER.hashCharsToLong(key);
  }
}
