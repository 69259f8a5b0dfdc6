package dev.turnout.rows.selection;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.ShownValue;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.values.KeyFolding;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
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

/**
 * The two sides' columns, paired by name.
 *
 * @param read what is fetched: the compared fields and the route's key
 */
public record ColumnLayout(
    List<ColumnPair> read, List<ColumnPair> compared, List<ColumnPair> key, ColumnPair routeKey) {
  public static final Hasher64 HASHER = Hashing.komihash5_0();

  /** A column that one side lacks is still compared, as NULL: only the user may ignore one. */
  static ColumnLayout of(
      RowsConfig config,
      Side reference,
      RowsConfig.Rows other,
      List<SourceColumn> legacy,
      List<SourceColumn> shadow) {
    Map<String, String> rename = other.equals(config.legacy()) ? Map.of() : config.rename();
    List<ColumnPair> all =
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
    List<ColumnPair> read = new ArrayList<>();
    for (ColumnPair field : all) {
      String name = field.name();
      if (!ignored.contains(name) || name.equals(routeKey)) {
        read.add(
            new ColumnPair(
                read.size(),
                name,
                field.legacy(),
                field.shadow(),
                tolerances.get(name),
                ColumnHashing.of(config, field)));
      }
    }
    return new ColumnLayout(
        read,
        read.stream().filter(field -> !ignored.contains(field.name())).toList(),
        key.stream().map(name -> find(name, read).orElseThrow()).toList(),
        find(routeKey, read).orElseThrow());
  }

  private static List<ColumnPair> pair(
      Map<String, String> rename, List<SourceColumn> legacy, List<SourceColumn> shadow) {
    List<SourceColumn> unpaired = new ArrayList<>(shadow);
    Map<SourceColumn, SourceColumn> partners = new HashMap<>();
    // Renamed columns choose first, as their new name may be another column's old one.
    rename.forEach(
        (from, to) ->
            find(from, legacy, SourceColumn::name)
                .ifPresent(c -> partners.put(c, take(to, unpaired))));
    List<ColumnPair> fields = new ArrayList<>();
    for (SourceColumn column : legacy) {
      SourceColumn partner = partners.computeIfAbsent(column, c -> take(c.name(), unpaired));
      fields.add(new ColumnPair(column.name(), column, partner));
    }
    for (SourceColumn column : unpaired) {
      boolean clash = fields.stream().anyMatch(field -> field.name().equals(column.name()));
      fields.add(
          new ColumnPair((clash ? "shadow." : "") + column.name(), SourceColumn.ABSENT, column));
    }
    return fields;
  }

  /** Both sides have the new consumer's names, and the fields still go by legacy's. */
  private static List<ColumnPair> pairRenamed(
      Map<String, String> rename, List<SourceColumn> candidate, List<SourceColumn> shadow) {
    Map<String, String> toApply = new HashMap<>(rename);
    Map<SourceColumn, String> legacyNames = new HashMap<>();
    rename.forEach(
        (from, to) ->
            find(to, candidate, SourceColumn::name)
                .ifPresent(
                    column -> {
                      legacyNames.put(column, from);
                      toApply.remove(from);
                    }));
    List<ColumnPair> fields = new ArrayList<>();
    for (ColumnPair field : pair(toApply, candidate, shadow)) {
      boolean clash = legacyNames.values().stream().anyMatch(field.name()::equalsIgnoreCase);
      String name =
          legacyNames.getOrDefault(field.legacy(), (clash ? "shadow." : "") + field.name());
      fields.add(new ColumnPair(name, field.legacy(), field.shadow()));
    }
    return fields;
  }

  private static SourceColumn take(String name, List<SourceColumn> columns) {
    SourceColumn column = find(name, columns, SourceColumn::name).orElse(SourceColumn.ABSENT);
    columns.remove(column);
    return column;
  }

  private static String keyName(
      String name,
      List<ColumnPair> fields,
      Side reference,
      RowsConfig.Rows other,
      List<SourceColumn> legacy,
      List<SourceColumn> shadow) {
    ColumnPair field = find(name, fields).orElse(null);
    if (field == null || field.legacy().equals(SourceColumn.ABSENT)) {
      throw noKey(name, reference == Side.LEGACY ? "legacy's" : "the candidate's", legacy);
    }
    boolean nothingReported = other.database() == null && shadow.isEmpty();
    if (field.shadow().equals(SourceColumn.ABSENT) && !nothingReported) {
      throw noKey(name, "the new consumer's", shadow);
    }
    return field.name();
  }

  private static RowsException noKey(String name, String whose, List<SourceColumn> columns) {
    return new RowsException(
        "%s rows have no column %s; correct key, route_key or rename. They have: %s"
            .formatted(whose, name, SourceColumn.names(columns)));
  }

  private static Optional<ColumnPair> find(String name, List<ColumnPair> fields) {
    return find(name, fields, ColumnPair::name)
        .or(() -> find(name, fields, f -> f.shadow().name()));
  }

  /** Ignores case, since databases fold names in different ways, but prefers an exact match. */
  public static <T> Optional<T> find(String name, List<T> items, Function<T, String> nameOf) {
    return items.stream()
        .filter(item -> nameOf.apply(item).equalsIgnoreCase(name))
        .min(Comparator.comparing(item -> !nameOf.apply(item).equals(name)));
  }

  public List<SourceColumn> columns(boolean ofLegacy) {
    return read.stream().map(field -> field.column(ofLegacy)).toList();
  }

  /**
   * Whether rows with identical bytes can be paired at once. With a tolerance they cannot, since
   * that could take the only partner of another row of the key.
   */
  public boolean sameBytesMatch() {
    return read.stream().allMatch(f -> f.legacy().readsLike(f.shadow()) && f.tolerance() == null);
  }

  public long keyHash(byte[] bytes, boolean ofLegacy) {
    PackedRow row = new PackedRow(bytes);
    HashStream64 hash = HASHER.hashStream();
    key.forEach(field -> hash.putString(field.keyPrint(row, ofLegacy)));
    return hash.getAsLong();
  }

  /** The route's key in a row, spelt as {@link #routeKeyOf(String)} spells a message's. */
  public String routeKeyOf(PackedRow row, boolean ofLegacy) {
    return ValueText.plain(routeKey.align(routeKey.value(row, ofLegacy)));
  }

  String routeKeyOf(String messageKey) {
    return ValueText.plain(routeKey.align(new Value.Text(messageKey, ZoneOffset.UTC)));
  }

  public String foldedKeyOf(PackedRow row, boolean ofLegacy) {
    return KeyFolding.folded(routeKey.value(row, ofLegacy));
  }

  public static Map<String, ShownValue> show(
      List<ColumnPair> fields, PackedRow row, boolean ofLegacy, int most) {
    List<Value> values = ColumnHashing.shown(fields, row, ofLegacy);
    Map<String, ShownValue> shown = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      if (!fields.get(i).column(ofLegacy).equals(SourceColumn.ABSENT)) {
        shown.put(fields.get(i).name(), ValueText.show(values.get(i), most));
      }
    }
    return Collections.unmodifiableMap(shown);
  }
}
