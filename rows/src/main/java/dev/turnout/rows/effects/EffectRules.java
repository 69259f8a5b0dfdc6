package dev.turnout.rows.effects;

import static java.util.Objects.requireNonNull;

import dev.turnout.capture.calls.Redaction;
import dev.turnout.config.EffectsConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.rows.DifferenceCause;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.values.Diagnosis;
import dev.turnout.rows.values.Equality;
import dev.turnout.rows.values.ExcusedValues;
import dev.turnout.rows.values.HashMatcher;
import dev.turnout.rows.values.HashedValue;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two effects field by field, with the configured tolerances and ignored fields. */
record EffectRules(EffectsConfig config, ExcusedValues excused) {
  private static final Pattern POSITION = Pattern.compile("\\[\\d+]");
  private static final Pattern NAME = Pattern.compile("\\.(?:[^.\\\\]++|\\\\.)*+", Pattern.DOTALL);
  private static final Pattern PLAIN_NAME =
      Pattern.compile("\\.[@$]?[\\p{L}_][\\p{L}_.\\\\-]*(\\d{1,3}[\\p{L}_-]*)?");

  boolean ignoresType(String type) {
    return config.ignore().contains(type);
  }

  boolean ignoresField(String type, String path) {
    return !config.ignore().isEmpty() && names(type, path).anyMatch(config.ignore()::contains);
  }

  boolean haveEqualFields(String type, ReportedEffect one, ReportedEffect other) {
    return one.fields().keySet().equals(other.fields().keySet())
        && one.fields().entrySet().stream()
            .allMatch(
                field ->
                    areSame(
                        type,
                        field.getKey(),
                        field.getValue(),
                        requireNonNull(other.fields().get(field.getKey())),
                        ExcusedValues.NONE));
  }

  private boolean areSame(String type, String path, Value one, Value other, ExcusedValues excuses) {
    Tolerance tolerance = tolerance(type, path);
    if (Equality.equal(one, other, tolerance)) {
      return true;
    }
    HashMatcher hashes = new HashMatcher(config.hash());
    Value first = hashes.resolve(one, other);
    Value second = hashes.resolve(other, first);
    if (Equality.equal(first, second, tolerance)
        || excuses.excuses(lastName(path), first, second)) {
      return true;
    } else if (tolerance != null
        && Stream.of(first, second).anyMatch(value -> HashedValue.in(value) != null)
        && Stream.of(first, second).noneMatch(Value.Null.class::isInstance)) {
      throw new RowsException(
          "%s is hashed, so its tolerance cannot apply; name less in `hash.fields`, or ignore it"
              .formatted(column(type, path)));
    }
    return false;
  }

  Map<String, Diagnosis> diagnose(String type, ReportedEffect legacy, ReportedEffect shadow) {
    Map<String, Diagnosis> byColumn = new LinkedHashMap<>();
    boolean inJson = legacy.hasJsonBody() && shadow.hasJsonBody();
    legacy
        .fields()
        .forEach(
            (path, one) -> {
              Value other = shadow.fields().get(path);
              if (other == null) {
                byColumn.putIfAbsent(column(type, path), Diagnosis.missing(lastName(path), false));
              } else if (!areSame(type, path, one, other, excused)) {
                byColumn.putIfAbsent(column(type, path), Diagnosis.of(lastName(path), one, other));
              } else if (inJson && path.startsWith(".body") && differInType(one, other)) {
                byColumn.putIfAbsent(
                    column(type, path),
                    Diagnosis.of(
                        DifferenceCause.VALUE,
                        "legacy sends %s, and the shadow %s"
                            .formatted(jsonType(one), jsonType(other))));
              }
            });
    for (String path : shadow.fields().keySet()) {
      if (!legacy.fields().containsKey(path)) {
        byColumn.putIfAbsent(column(type, path), Diagnosis.missing(lastName(path), true));
      }
    }
    if (legacy.reusesKey() != shadow.reusesKey()) {
      byColumn.put(
          column(type, "." + ReportedEffect.IDEMPOTENCY_KEY),
          Diagnosis.reusedKey(legacy.reusesKey()));
    }
    return byColumn;
  }

  /** A service may refuse "10" where it takes 10. A redacted value has lost its type. */
  private static boolean differInType(Value one, Value other) {
    return !jsonType(one).equals(jsonType(other))
        && Stream.of(one, other).map(ValueText::plain).noneMatch(Redaction.MARK::equals);
  }

  private static String jsonType(Value value) {
    HashedValue hash = HashedValue.in(value);
    if (hash != null && (hash.kind() == HashedValue.NUMBER || hash.kind() == HashedValue.BOOLEAN)) {
      return hash.kind() == HashedValue.NUMBER ? "a number" : "a boolean";
    } else if (value instanceof Value.Text) {
      return "a string";
    } else if (value instanceof Value.Bool) {
      return "a boolean";
    }
    return value instanceof Value.Json json && json.tree().isContainerNode()
        ? "a list or an object"
        : "a number";
  }

  private @Nullable Tolerance tolerance(String type, String path) {
    return config.tolerance().isEmpty()
        ? null
        : names(type, path)
            .map(config.tolerance()::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  /** The value behind a column of {@link #diagnose}, preferring one that the other effect lacks. */
  static @Nullable Value valueOf(
      String type, String column, ReportedEffect effect, ReportedEffect other) {
    return effect.fields().entrySet().stream()
        .filter(
            field ->
                column(type, field.getKey()).equals(column)
                    && !field.getValue().equals(other.fields().get(field.getKey())))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  private static String column(String type, String path) {
    return ReportedEffect.cut(columnOf(type + path));
  }

  static String columnOf(String field) {
    return NAME.matcher(POSITION.matcher(field).replaceAll(""))
        .replaceAll(name -> PLAIN_NAME.matcher(name.group()).matches() ? "$0" : ".*");
  }

  /** What the configuration may call a field: its path without positions, with the type or not. */
  private static Stream<String> names(String type, String path) {
    String general = POSITION.matcher(path).replaceAll("");
    return general.isEmpty() ? Stream.of() : Stream.of(type + general, general.substring(1));
  }

  private static String lastName(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }
}
