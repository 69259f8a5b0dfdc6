package dev.turnout.rows;

import dev.turnout.rows.sources.Column;
import dev.turnout.rows.sources.Encoding;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.sources.RowSource;
import dev.turnout.rows.values.KeySpellings;
import dev.turnout.rows.values.Spellings;
import dev.turnout.rows.values.Uuids;
import dev.turnout.rows.values.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The keys in scope while they are few, and the spellings under which to ask a database for them. A
 * function such as {@code lower(key)} in the statement would lose the column's index.
 */
final class KeyLookup {
  private static final int MAX_KEYS = 50_000;
  private static final int MAX_CHARS = 2_000_000;
  private static final int SURVEYED_ROWS = 20_000;

  /** How a spelling departs from the folded one. */
  private record Form(Kind kind, int width) {
    static final Form USUAL = new Form(Kind.ONE_CASE, 0);
    static final Form UNDASHED = new Form(Kind.UUID_WITHOUT_DASHES, 0);

    static Form of(String key, String folded) {
      if (isInOneCase(key, folded)) {
        return USUAL;
      } else if (Uuids.of(key) != null && isInOneCase(key, folded.replace("-", ""))) {
        return UNDASHED;
      }
      return key.equalsIgnoreCase(folded)
          ? new Form(Kind.MIXED_CASE, 0)
          : new Form(Kind.PADDED, key.length());
    }

    private static boolean isInOneCase(String key, String lower) {
      return key.equals(lower) || key.equals(lower.toUpperCase(Locale.ROOT));
    }
  }

  private enum Kind {
    ONE_CASE,
    UUID_WITHOUT_DASHES,
    MIXED_CASE,
    PADDED
  }

  private final Map<String, String> foldedByKey = new HashMap<>();
  private final Map<String, String> keyByFolded = new HashMap<>();
  private long chars;
  private boolean tooMany;

  void add(String key, String folded) {
    if (tooMany || foldedByKey.put(key, folded) != null) {
      return;
    }
    keyByFolded.put(folded, key);
    chars += Math.max(key.length(), folded.length());
    if (foldedByKey.size() > MAX_KEYS || chars > MAX_CHARS) {
      tooMany = true;
      foldedByKey.clear();
      keyByFolded.clear();
    }
  }

  String messageKey(String stored, String folded) {
    return foldedByKey.containsKey(stored) ? stored : keyByFolded.getOrDefault(folded, stored);
  }

  /** What to ask that column for; null to read all of its rows. */
  RowSource.@Nullable Lookup in(RowSource source, Column column) {
    if (tooMany) {
      return null;
    }
    Set<String> spellings = new HashSet<>(keyByFolded.keySet());
    if (column.encoding() != Encoding.TEXT && column.encoding() != Encoding.TAGGED) {
      return new RowSource.Lookup(column, spellings);
    }
    Set<Form> stored = new HashSet<>();
    boolean sawAll = survey(source, column, stored, spellings);
    Set<Form> askedFor = new HashSet<>(Set.of(Form.USUAL, Form.UNDASHED));
    foldedByKey.forEach(
        (key, folded) -> {
          askedFor.add(Form.of(key, folded));
          spellings.add(key);
          addBothCases(KeySpellings.unpadded(key), spellings);
          addBothCases(folded, spellings);
          if (stored.contains(Form.UNDASHED) && Uuids.of(folded) != null) {
            addBothCases(folded.replace("-", ""), spellings);
          }
        });
    return sawAll || askedFor.containsAll(stored) ? new RowSource.Lookup(column, spellings) : null;
  }

  /** Notes the forms of the first stored keys, and those in scope. Whether there are no more. */
  private boolean survey(RowSource source, Column column, Set<Form> forms, Set<String> spellings) {
    AtomicInteger rows = new AtomicInteger();
    source.survey(
        List.of(column),
        null,
        SURVEYED_ROWS,
        row -> {
          rows.incrementAndGet();
          Value value = new Packed(row).value(0, column);
          String key = Spellings.plain(value);
          String folded = KeySpellings.folded(value);
          boolean uuidBytes = value instanceof Value.Binary && folded.equals(Uuids.of(value));
          if (!(value instanceof Value.Null) && !uuidBytes) {
            forms.add(Form.of(key, folded));
            if (keyByFolded.containsKey(folded)) {
              spellings.add(key);
            }
          }
        });
    return rows.get() < SURVEYED_ROWS;
  }

  private static void addBothCases(String key, Set<String> spellings) {
    spellings.add(key);
    spellings.add(key.toLowerCase(Locale.ROOT));
    spellings.add(key.toUpperCase(Locale.ROOT));
  }
}
