package dev.turnout.rows.hashing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnout.capture.ReportedValues;
import dev.turnout.capture.calls.Redaction;
import dev.turnout.common.Json;
import dev.turnout.config.HashConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.rows.changes.DrawnKeys;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.HashedValue;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the named fields of one side's outcomes, and then the same values wherever else that
 * outcome has them. Not thread-safe.
 */
public final class OutcomeHasher {

  /** The parts of an outcome that can hold values. Each array is JSON, or empty. */
  public record Parts(byte[] rows, byte[] effects, byte[] changes, @Nullable String errorType) {}

  /** Stands for JSON whose fields cannot be found. A repeated name is unreadable in turn. */
  private static final String UNREADABLE = "[{\"unreadable\":0,\"unreadable\":0}]";

  private static final int MOST_REMEMBERED = 10_000;

  private final HashConfig config;
  private final ZoneId zone;
  private final Set<String> exactColumns = new HashSet<>();
  private final Map<String, ZoneId> tableZones = new HashMap<>();
  private final Set<String> matched = new HashSet<>();
  private final Map<String, Boolean> namedPaths = new HashMap<>();

  /** {@code zone} is for times that name none, unless a comparison gives one for their table. */
  public OutcomeHasher(HashConfig config, List<RowsConfig> comparisons, ZoneId zone) {
    this.config = config;
    this.zone = zone;
    for (RowsConfig rows : comparisons) {
      rows.exactColumns().forEach(name -> exactColumns.add(path(rows.other().table(), name)));
      if (rows.other().database() == null) {
        tableZones.put(path(rows.other().table(), ""), rows.other().zone());
      }
    }
  }

  /** The entries of {@code hash.fields} that have named a field so far. */
  public Set<String> matched() {
    return Set.copyOf(matched);
  }

  /** {@code personal} are further values to look for, such as a hashed key. */
  public Parts hash(Parts parts, List<String> personal) {
    JsonNode rows = parse(parts.rows());
    JsonNode effects = parse(parts.effects());
    JsonNode changes = parse(parts.changes());
    // The comparison follows a drawn key into the rows that refer to it, so it needs the value.
    Set<String> drawn = changes == null ? Set.of() : DrawnKeys.in(changes);
    KnownValues given = new KnownValues();
    personal.forEach(given::add);
    KnownValues ofRows = new KnownValues();
    rewriteRows(rows, changes, in -> hashing(List.of(ofRows), drawn, in));
    KnownValues ofEffects = new KnownValues();
    List<KnownValues> ofEach = new ArrayList<>();
    for (int i = 0; effects instanceof ArrayNode list && i < list.size(); i++) {
      ofEach.add(new KnownValues());
      list.set(i, hashing(List.of(ofEach.get(i), ofEffects), Set.of(), zone).effect(list.get(i)));
    }

    // What the other side is likeliest to know too comes first. Often only one reports rows or a
    // key.
    List<KnownValues> all = List.of(ofRows, ofEffects, given);
    rewriteRows(rows, changes, in -> spreading(all, drawn, in));
    for (int i = 0; effects instanceof ArrayNode list && i < list.size(); i++) {
      List<KnownValues> layers = List.of(ofEach.get(i), ofEffects, ofRows, given);
      list.set(i, spreading(layers, Set.of(), zone).effect(list.get(i)));
    }
    String errorType = parts.errorType();
    return new Parts(
        rows == null ? unreadableRows(parts.rows()) : ExactJson.bytes(rows),
        bytes(effects, parts.effects(), UNREADABLE),
        bytes(changes, parts.changes(), "{}"),
        errorType == null ? null : KnownValues.replaceIn(errorType, all, this::hashOfText));
  }

  /** Hashes a row in place, as it would be in an outcome that has those personal values too. */
  public void hashRow(String table, ObjectNode row, List<String> personal) {
    KnownValues known = new KnownValues();
    personal.forEach(known::add);
    rewriteRow(table, row, Set.of(), hashing(List.of(known), Set.of(), zone));
    rewriteRow(table, row, Set.of(), spreading(List.of(known), Set.of(), zone));
  }

  private FieldRewriter hashing(List<KnownValues> learners, Set<String> drawn, ZoneId in) {
    return new FieldRewriter(
        this::isNamed,
        (node, place) -> {
          if (!place.named() || holdsNothing(node.asText()) || drawn.contains(node.asText())) {
            return node;
          }
          Value value = ExactJson.value(node, in);
          if (!node.isBoolean() && ValueParser.time(value) == null) {
            learners.forEach(known -> known.add(ValueText.plain(value)));
          }
          return TextNode.valueOf(HashedValue.of(config.keys(), value).text());
        });
  }

  /**
   * What identifies an effect depends only on that effect's own values, the first layer. It must
   * come out the same in every attempt and on both sides, whatever else their outcomes hold.
   */
  private FieldRewriter spreading(List<KnownValues> layers, Set<String> drawn, ZoneId in) {
    return new FieldRewriter(
        path -> false,
        (node, place) -> {
          Value value = ExactJson.value(node, in);
          String text = ValueText.plain(value);
          String replaced =
              KnownValues.replaceIn(
                  text, place.identifies() ? layers.subList(0, 1) : layers, this::hashOfText);
          if (replaced.equals(text) || drawn.contains(text) || ValueParser.time(value) != null) {
            return node;
          }
          return TextNode.valueOf(
              node.isTextual() ? replaced : HashedValue.of(config.keys(), value).text());
        });
  }

  private static boolean holdsNothing(String text) {
    return text.isEmpty()
        || text.equals(Redaction.MARK)
        || text.startsWith(ReportedValues.HIDDEN)
        || (text.startsWith(HashedValue.START) && HashedValue.FORM.matcher(text).matches());
  }

  private String hashOfText(String text) {
    return HashedValue.of(config.keys(), new Value.Text(text, zone)).text();
  }

  private boolean isNamed(String path) {
    if (namedPaths.size() >= MOST_REMEMBERED) {
      namedPaths.clear();
    }
    return namedPaths.computeIfAbsent(
        path,
        added -> {
          List<String> fields = config.naming(path);
          matched.addAll(fields);
          return !fields.isEmpty();
        });
  }

  private void rewriteRows(
      @Nullable JsonNode rows, @Nullable JsonNode changes, Function<ZoneId, FieldRewriter> inZone) {
    if (rows != null) {
      rows.forEachEntry(
          (table, listed) -> {
            FieldRewriter rewriter = inZone.apply(tableZones.getOrDefault(path(table, ""), zone));
            for (JsonNode row : listed.isArray() ? listed : List.of(listed)) {
              rewriteRow(table, row, exactColumns, rewriter);
            }
          });
    }
    if (changes != null) {
      FieldRewriter rewriter = inZone.apply(zone);
      for (String side : List.of("live", "shadow")) {
        for (JsonNode change : changes.path(side).path("changes")) {
          rewriteRow(change.path("table").asText(), change.path("old"), Set.of(), rewriter);
          rewriteRow(change.path("table").asText(), change.path("new"), Set.of(), rewriter);
        }
      }
    }
  }

  private static void rewriteRow(
      String table, JsonNode row, Set<String> leftOut, FieldRewriter rewriter) {
    if (row instanceof ObjectNode columns) {
      for (String column : columns.propertyStream().map(Map.Entry::getKey).toList()) {
        if (leftOut.isEmpty() || !leftOut.contains(path(table, column))) {
          rewriter.column(table, columns, column);
        }
      }
    }
  }

  private static String path(@Nullable String table, String column) {
    return (table + "." + column).toLowerCase(Locale.ROOT);
  }

  private static @Nullable JsonNode parse(byte[] json) {
    return json.length == 0 ? null : ExactJson.parse(new String(json, UTF_8));
  }

  private static byte[] bytes(@Nullable JsonNode tree, byte[] written, String unreadable) {
    if (tree != null) {
      return ExactJson.bytes(tree);
    }
    return written.length == 0 ? written : unreadable.getBytes(UTF_8);
  }

  /** Keeps the tables, whose rows would otherwise count as missing. */
  private static byte[] unreadableRows(byte[] rows) {
    if (rows.length == 0) {
      return rows;
    }
    StringJoiner tables = new StringJoiner(",", "{", "}");
    try (JsonParser json =
        Json.MAPPER.reader().with(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).createParser(rows)) {
      json.nextToken();
      for (String table = json.nextFieldName(); table != null; table = json.nextFieldName()) {
        tables.add(TextNode.valueOf(table) + ":" + UNREADABLE);
        json.nextToken();
        json.skipChildren();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return tables.toString().getBytes(UTF_8);
  }
}
