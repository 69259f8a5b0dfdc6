package dev.turnout.rows.selection;

import dev.turnout.rows.sources.Encoding;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.values.KeyFolding;
import dev.turnout.rows.values.Uuids;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds the keys in scope, if they are few, so that a query can ask for only their rows. No SQL
 * function folds a key as {@link KeyFolding} does, so a text column is scanned for its spellings.
 */
final class KeyLookup {
  private static final int MAX_KEYS = 50_000;
  private static final int MAX_SPELLINGS = 3 * MAX_KEYS;
  private static final int MAX_CHARS = 2_000_000;

  private final Set<String> keys = new HashSet<>();
  private final Map<String, String> keyByFolded = new HashMap<>();
  private long chars;
  private boolean tooMany;

  void add(String key, String folded) {
    if (tooMany || !keys.add(key)) {
      return;
    }
    keyByFolded.put(folded, key);
    chars += Math.max(key.length(), folded.length());
    if (keys.size() > MAX_KEYS || chars > MAX_CHARS) {
      tooMany = true;
      keys.clear();
      keyByFolded.clear();
    }
  }

  String messageKey(String stored, String folded) {
    return keys.contains(stored) ? stored : keyByFolded.getOrDefault(folded, stored);
  }

  /** The key values to ask that column for; null to read all rows. */
  RowSource.@Nullable Lookup in(RowSource source, SourceColumn column, Runnable stopIfCancelled) {
    if (tooMany) {
      return null;
    } else if (column.encoding() != Encoding.TEXT && column.encoding() != Encoding.TAGGED) {
      return new RowSource.Lookup(column, keyByFolded.keySet());
    }
    Set<String> spellings = new HashSet<>();
    source.read(
        List.of(column),
        null,
        row -> {
          stopIfCancelled.run();
          Value value = new PackedRow(row).value(0, column);
          String folded = KeyFolding.folded(value);
          if (keyByFolded.containsKey(folded) && spellings.size() <= MAX_SPELLINGS) {
            boolean uuidBytes = value instanceof Value.Binary && folded.equals(Uuids.of(value));
            spellings.add(uuidBytes ? folded : ValueText.plain(value));
          }
        });
    return spellings.size() > MAX_SPELLINGS ? null : new RowSource.Lookup(column, spellings);
  }
}
