package dev.turnout.rows.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turnout.config.EffectsConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.rows.DifferenceCause;
import dev.turnout.rows.pairing.MessageDifferences;
import dev.turnout.rows.pairing.Pairing;
import dev.turnout.rows.values.Diagnosis;
import dev.turnout.rows.values.Equality;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.GeneratedValues;
import dev.turnout.rows.values.Value;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets the rows that two runs of one message changed side by side. Used once. */
record RowChangeComparer(
    EffectsConfig rules, RunDifferences runs, ZoneId zone, MessageDifferences found) {
  /** Larger movements are told by their ratio, since reports mask values. */
  private static final BigDecimal LARGEST_SHOWN = BigDecimal.valueOf(9);

  void compare(List<RowChange> live, List<RowChange> shadow) {
    Map<String, List<RowChange>> ofLive = inserts(live);
    Map<String, List<RowChange>> ofShadow = inserts(shadow);
    // In the order of first inserts, a parent's key is known before its children are paired.
    Set<String> tables = new LinkedHashSet<>(ofLive.keySet());
    tables.addAll(ofShadow.keySet());
    tables.forEach(
        table ->
            runs.expect(
                table,
                ofLive.getOrDefault(table, List.of()),
                ofShadow.getOrDefault(table, List.of())));
    List<Pairing.Pair<RowChange>> pairs = new ArrayList<>();
    tables.forEach(
        table ->
            pairs.addAll(
                pairInserts(
                    table,
                    ofLive.getOrDefault(table, List.of()),
                    ofShadow.getOrDefault(table, List.of()))));
    for (Pairing.Pair<RowChange> pair : pairs) {
      differing(pair.legacy(), pair.shadow())
          .forEach(column -> addInserted(pair.legacy(), pair.shadow(), column));
    }
    compareExistingRows(live, shadow);
  }

  private void addInserted(RowChange live, RowChange shadow, String column) {
    JsonNode ofLive = live.after().get(column);
    JsonNode ofShadow = shadow.after().get(column);
    boolean byLive = live.given().contains(column);
    boolean byShadow = shadow.given().contains(column);
    if (!live.generated().contains(column) || !(byLive || byShadow)) {
      addValues(live.table(), column, ofLive, ofShadow);
      return;
    }
    String who = byLive && byShadow ? "each side" : byLive ? "only legacy" : "only the shadow";
    found.add(
        live.table() + "." + column,
        Diagnosis.of(DifferenceCause.VALUE, who + " gives it a value of its own"),
        value(ofLive),
        value(ofShadow));
  }

  /** An ignored key counts as drawn, so that references to it need no {@code ignore}. */
  private Map<String, List<RowChange>> inserts(List<RowChange> changes) {
    return changes.stream()
        .filter(change -> change.kind() == RowChange.Kind.INSERTS)
        .map(change -> change.drawing(column -> isIgnored(change.table(), column)))
        .collect(Collectors.groupingBy(RowChange::table, LinkedHashMap::new, Collectors.toList()));
  }

  private List<Pairing.Pair<RowChange>> pairInserts(
      String table, List<RowChange> live, List<RowChange> shadow) {
    Pairing<RowChange> pairing =
        Pairing.of(
            live,
            shadow,
            new Pairing.Rules<>(
                (one, other) -> differing(one, other).size(), (row, ofLive) -> fingerprint(row)));
    if (!pairing.onlyLegacy().isEmpty() || !pairing.onlyShadow().isEmpty()) {
      found.addAlone(
          table,
          pairing.onlyShadow().isEmpty(),
          live.isEmpty() || shadow.isEmpty() ? "inserts a row" : "inserts a further row");
    }
    List<Pairing.Pair<RowChange>> pairs =
        Stream.concat(pairing.equal().stream(), pairing.mismatched().stream()).toList();
    runs.paired(table, pairs);
    return pairs;
  }

  /** Leaves out what is likely to differ between two runs: keys, and anything that holds a time. */
  private String fingerprint(RowChange row) {
    return row.after().entrySet().stream()
        .filter(
            column ->
                !RunDifferences.drawn(row).contains(column.getKey())
                    && !isIgnored(row.table(), column.getKey())
                    && !runs.mayVary(value(column.getValue())))
        .map(column -> column.getValue().toString())
        .collect(Collectors.joining("\0"));
  }

  private List<String> differing(RowChange live, RowChange shadow) {
    List<String> drawn = RunDifferences.drawnByBoth(live, shadow);
    return live.after().keySet().stream()
        .filter(
            column ->
                !drawn.contains(column)
                    && !isSame(
                        live.table(), column, live.after().get(column), shadow.after().get(column)))
        .toList();
  }

  private void compareExistingRows(List<RowChange> live, List<RowChange> shadow) {
    Map<List<Object>, Deque<RowChange>> ofShadow = new LinkedHashMap<>();
    shadow.stream()
        .filter(change -> change.kind() != RowChange.Kind.INSERTS)
        .forEach(
            change ->
                ofShadow
                    .computeIfAbsent(change.identity(change.before()), row -> new ArrayDeque<>())
                    .add(change));
    for (RowChange change : live) {
      if (change.kind() != RowChange.Kind.INSERTS) {
        Deque<RowChange> same = ofShadow.get(change.identity(change.before()));
        compareRow(change, same == null || same.isEmpty() ? untouched(change) : same.remove());
      }
    }
    ofShadow.values().stream()
        .flatMap(Deque::stream)
        .forEach(change -> compareRow(untouched(change), change));
  }

  /** The same row as the side that left it alone has it. */
  private static RowChange untouched(RowChange other) {
    return new RowChange(
        other.table(), other.key(), other.generated(), List.of(), other.before(), other.before());
  }

  private void compareRow(RowChange live, RowChange shadow) {
    if (live.kind() != shadow.kind()) {
      found.addAlone(live.table(), live.kind() == RowChange.Kind.DELETES, "deletes a row");
      return;
    }
    Set<String> columns = new LinkedHashSet<>(live.changed());
    columns.addAll(shadow.changed());
    for (String column : columns) {
      boolean byLive = live.changed().contains(column);
      boolean byShadow = shadow.changed().contains(column);
      JsonNode ofLive = (byLive ? live.after() : shadow.before()).get(column);
      JsonNode ofShadow = (byShadow ? shadow.after() : live.before()).get(column);
      BigDecimal liveMove = byLive ? live.movement(column) : BigDecimal.ZERO;
      BigDecimal shadowMove = byShadow ? shadow.movement(column) : BigDecimal.ZERO;
      boolean moves = liveMove != null && shadowMove != null && !GeneratedValues.isIdName(column);
      // The application's own triggers can keep a rewind from restoring a number exactly.
      if (isSame(live.table(), column, ofLive, ofShadow)
          || (moves && requireNonNull(liveMove).compareTo(shadowMove) == 0)) {
        continue;
      }
      String name = live.table() + "." + column;
      if (moves) {
        found.add(
            name,
            movement(column, requireNonNull(liveMove), requireNonNull(shadowMove)),
            value(ofLive),
            value(ofShadow));
      } else if (byLive && byShadow) {
        addValues(live.table(), column, ofLive, ofShadow);
      } else {
        found.add(
            name,
            Diagnosis.of(
                DifferenceCause.ONE_SIDED,
                (byLive ? "only legacy" : "only the shadow") + " changes it"),
            value(ofLive),
            value(ofShadow));
      }
    }
  }

  private static Diagnosis movement(String column, BigDecimal live, BigDecimal shadow) {
    String detail;
    if (Stream.of(live, shadow)
        .allMatch(move -> move.scale() <= 0 && move.abs().compareTo(LARGEST_SHOWN) <= 0)) {
      detail = "legacy %s, shadow %s".formatted(signed(live), signed(shadow));
    } else if (live.signum() == 0 || shadow.signum() == 0) {
      return Diagnosis.of(
          DifferenceCause.ONE_SIDED,
          (shadow.signum() == 0 ? "only legacy" : "only the shadow") + " changes it");
    } else if (live.signum() != shadow.signum()) {
      detail = "the shadow moves it the other way";
    } else {
      Diagnosis ofAmounts = Diagnosis.of(column, new Value.Num(live), new Value.Num(shadow));
      if (ofAmounts.cause() != DifferenceCause.VALUE) {
        return ofAmounts;
      }
      detail =
          "the shadow moves it "
              + (shadow.abs().compareTo(live.abs()) > 0 ? "further" : "less far");
    }
    return Diagnosis.of(DifferenceCause.MOVEMENT, detail);
  }

  private static String signed(BigDecimal move) {
    return (move.signum() > 0 ? "+" : move.signum() < 0 ? "−" : "") + move.abs().toPlainString();
  }

  private void addValues(
      String table, String column, @Nullable JsonNode live, @Nullable JsonNode shadow) {
    found.add(
        table + "." + column,
        Diagnosis.of(column, value(live), value(shadow)),
        value(live),
        value(shadow));
  }

  private boolean isIgnored(String table, String column) {
    return rules.ignore().contains(table + "." + column) || rules.ignore().contains(column);
  }

  private boolean isSame(
      String table, String column, @Nullable JsonNode live, @Nullable JsonNode shadow) {
    if (Objects.equals(live, shadow) || isIgnored(table, column)) {
      return true;
    }
    // Both values are from one column, where a JSON object and its text are not the same.
    if (live != null && shadow != null && live.getNodeType() != shadow.getNodeType()) {
      return false;
    }
    Value one = value(live);
    Value other = value(shadow);
    Tolerance tolerance =
        rules.tolerance().getOrDefault(table + "." + column, rules.tolerance().get(column));
    return Equality.equal(one, other, tolerance)
        || runs.excuses(column, one, other)
        || isSameDocument(table, column, document(live), document(shadow));
  }

  /** A column of JSON can hold keys and times too. */
  private boolean isSameDocument(String table, String path, JsonNode live, JsonNode shadow) {
    if (!live.isContainerNode()
        || live.getNodeType() != shadow.getNodeType()
        || live.size() != shadow.size()) {
      return false;
    }
    return live.isArray()
        ? IntStream.range(0, live.size())
            .allMatch(i -> isSame(table, path, live.get(i), shadow.get(i)))
        : live.propertyStream()
            .allMatch(
                member ->
                    isSame(
                        table,
                        path + "." + member.getKey(),
                        member.getValue(),
                        shadow.path(member.getKey())));
  }

  private static JsonNode document(@Nullable JsonNode value) {
    JsonNode tree = value != null && value.isTextual() ? ExactJson.parse(value.asText()) : value;
    return tree == null ? MissingNode.getInstance() : tree;
  }

  /** Both sides' rows are in one database, so one zone applies to both. */
  private Value value(@Nullable JsonNode json) {
    return json == null ? Value.NULL : ExactJson.value(json, zone);
  }
}
