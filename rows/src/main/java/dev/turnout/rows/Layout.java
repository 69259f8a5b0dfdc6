package dev.turnout.rows;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.messages.Side;
import dev.turnout.rows.sources.Column;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.values.KeySpellings;
import dev.turnout.rows.values.Spellings;
import dev.turnout.rows.values.Value;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The two sides' columns, paired by name.
 *
 * @param read what is fetched: the compared fields and the route's key
 */
record Layout(List<Field> read, List<Field> compared, List<Field> key, Field routeKey) {
  static final Hasher64 HASHER = Hashing.komihash5_0();

  /** A column that one side lacks is still compared, as NULL: only the user may ignore one. */
  static Layout of(
      RowsConfig config,
      Side reference,
      RowsConfig.Rows other,
      List<Column> legacy,
      List<Column> shadow) {
    Map<String, String> rename = other.equals(config.legacy()) ? Map.of() : config.rename();
    List<Field> all =
        reference == Side.CANDIDATE && !config.candidate().equals(config.legacy())
            ? pairRenamed(rename, legacy, shadow)
            : pair(rename, legacy, shadow);
    Function<String, String> keyName = name -> keyName(name, all, reference, other, legacy, shadow);
    List<String> key = config.key().stream().map(keyName).toList();
    String routeKey = keyName.apply(config.routeKey());
    Set<String> ignored = new HashSet<>();
    config.ignore().forEach(name -> find(name, all).ifPresent(field -> ignored.add(field.name())));
    key.forEach(ignored::remove);
    Map<String, Tolerance> tolerances = new HashMap<>();
    config
        .tolerance()
        .forEach((name, most) -> find(name, all).ifPresent(f -> tolerances.put(f.name(), most)));
    List<Field> read = new ArrayList<>();
    for (Field field : all) {
      String name = field.name();
      if (!ignored.contains(name) || name.equals(routeKey)) {
        read.add(
            new Field(read.size(), name, field.legacy(), field.shadow(), tolerances.get(name)));
      }
    }
    return new Layout(
        read,
        read.stream().filter(field -> !ignored.contains(field.name())).toList(),
        key.stream().map(name -> find(name, read).orElseThrow()).toList(),
        find(routeKey, read).orElseThrow());
  }

  private static List<Field> pair(
      Map<String, String> rename, List<Column> legacy, List<Column> shadow) {
    List<Column> unpaired = new ArrayList<>(shadow);
    Map<Column, Column> partners = new HashMap<>();
    // Renamed columns choose first, as their new name may be another column's old one.
    rename.forEach(
        (from, to) ->
            find(from, legacy, Column::name).ifPresent(c -> partners.put(c, take(to, unpaired))));
    List<Field> fields = new ArrayList<>();
    for (Column column : legacy) {
      Column partner = partners.computeIfAbsent(column, c -> take(c.name(), unpaired));
      fields.add(new Field(0, column.name(), column, partner, null));
    }
    for (Column column : unpaired) {
      boolean clash = fields.stream().anyMatch(field -> field.name().equals(column.name()));
      fields.add(
          new Field(0, (clash ? "shadow." : "") + column.name(), Column.ABSENT, column, null));
    }
    return fields;
  }

  /** Both sides have the new consumer's names, and the fields still go by legacy's. */
  private static List<Field> pairRenamed(
      Map<String, String> rename, List<Column> candidate, List<Column> shadow) {
    Map<String, String> toApply = new HashMap<>(rename);
    Map<Column, String> legacyNames = new HashMap<>();
    rename.forEach(
        (from, to) ->
            find(to, candidate, Column::name)
                .ifPresent(
                    column -> {
                      legacyNames.put(column, from);
                      toApply.remove(from);
                    }));
    List<Field> fields = new ArrayList<>();
    for (Field field : pair(toApply, candidate, shadow)) {
      boolean clash = legacyNames.values().stream().anyMatch(field.name()::equalsIgnoreCase);
      String name =
          legacyNames.getOrDefault(field.legacy(), (clash ? "shadow." : "") + field.name());
      fields.add(new Field(0, name, field.legacy(), field.shadow(), null));
    }
    return fields;
  }

  private static Column take(String name, List<Column> columns) {
    Column column = find(name, columns, Column::name).orElse(Column.ABSENT);
    columns.remove(column);
    return column;
  }

  private static String keyName(
      String name,
      List<Field> fields,
      Side reference,
      RowsConfig.Rows other,
      List<Column> legacy,
      List<Column> shadow) {
    Field field = find(name, fields).orElse(null);
    if (field == null || field.legacy().equals(Column.ABSENT)) {
      throw noKey(name, reference == Side.LEGACY ? "legacy's" : "the candidate's", legacy);
    }
    boolean nothingReported = other.database() == null && shadow.isEmpty();
    if (field.shadow().equals(Column.ABSENT) && !nothingReported) {
      throw noKey(name, "the new consumer's", shadow);
    }
    return field.name();
  }

  private static RowsException noKey(String name, String whose, List<Column> columns) {
    return new RowsException(
        whose
            + " rows have no column "
            + name
            + "; correct key, route_key or rename. They have: "
            + columns.stream().map(Column::name).collect(Collectors.joining(", ")));
  }

  private static Optional<Field> find(String name, List<Field> fields) {
    return find(name, fields, Field::name).or(() -> find(name, fields, f -> f.shadow().name()));
  }

  /** Ignores case, since databases fold names in different ways, but prefers an exact match. */
  private static <T> Optional<T> find(String name, List<T> items, Function<T, String> nameOf) {
    return items.stream()
        .filter(item -> nameOf.apply(item).equalsIgnoreCase(name))
        .min(Comparator.comparing(item -> !nameOf.apply(item).equals(name)));
  }

  List<Column> columns(boolean ofLegacy) {
    return read.stream().map(field -> field.column(ofLegacy)).toList();
  }

  /**
   * Whether rows with identical bytes can be paired at once. With a tolerance they cannot, since
   * that could take the only partner of another row of the key.
   */
  boolean sameBytesMatch() {
    return read.stream().allMatch(f -> f.legacy().readsLike(f.shadow()) && f.tolerance() == null);
  }

  long keyHash(byte[] bytes, boolean ofLegacy) {
    Packed row = new Packed(bytes);
    HashStream64 hash = HASHER.hashStream();
    key.forEach(field -> hash.putString(field.keyPrint(row, ofLegacy)));
    return hash.getAsLong();
  }

  /** The route's key in a row, spelt as {@link #routeKeyOf(String)} spells a message's. */
  String routeKeyOf(Packed row, boolean ofLegacy) {
    return Spellings.plain(routeKey.align(routeKey.value(row, ofLegacy)));
  }

  String routeKeyOf(String messageKey) {
    return Spellings.plain(routeKey.align(new Value.Text(messageKey, ZoneOffset.UTC)));
  }

  String foldedKeyOf(Packed row, boolean ofLegacy) {
    return KeySpellings.folded(routeKey.value(row, ofLegacy));
  }

  static Map<String, Shown> show(List<Field> fields, Packed row, boolean ofLegacy, int most) {
    Map<String, Shown> shown = new LinkedHashMap<>();
    for (Field field : fields) {
      if (!field.column(ofLegacy).equals(Column.ABSENT)) {
        shown.put(field.name(), Spellings.show(field.value(row, ofLegacy), most));
      }
    }
    return Collections.unmodifiableMap(shown);
  }
}
