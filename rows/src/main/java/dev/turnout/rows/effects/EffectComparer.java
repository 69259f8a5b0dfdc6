package dev.turnout.rows.effects;

import dev.turnout.config.EffectsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.DifferingKeys;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.RowResult.Example;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.ShownValue;
import dev.turnout.rows.pairing.DifferenceTally;
import dev.turnout.rows.pairing.MessageDifferences;
import dev.turnout.rows.pairing.Pairing;
import dev.turnout.rows.values.ExcusedValues;
import dev.turnout.rows.values.ValueText;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Compares the effects that two consumers report, message by message. A message's effects of one
 * {@code type} are a multiset, and their fields compare as columns do. Memory is bounded however
 * many messages it takes. Not thread-safe.
 */
public final class EffectComparer {
  private static final int MAX_TYPES = 1000;

  /**
   * How one message's effects compare.
   *
   * @param differing pairs that differ, and effects without a partner
   */
  public record Counts(long matched, long differing) {}

  private final EffectRules rules;
  private final ZoneId legacyZone;
  private final ZoneId shadowZone;
  private final DifferenceTally tally = new DifferenceTally();
  private final Map<String, Long> pairsByType = new HashMap<>();

  /** Each zone applies to that side's times that name no zone. */
  public EffectComparer(EffectsConfig config, ZoneId legacyZone, ZoneId shadowZone) {
    this.rules = new EffectRules(config, ExcusedValues.NONE);
    this.legacyZone = legacyZone;
    this.shadowZone = shadowZone;
  }

  /**
   * One side's effects of one message by type. Those with one {@code idempotency_key} count once,
   * whatever else they hold, and ignored types are left out.
   *
   * @param attempts each attempt's effects, as a JSON array
   * @throws RowsException if they are unreadable
   */
  public static Map<String, Integer> countByType(EffectsConfig config, List<String> attempts) {
    return new EffectCounter(config, attempts).byType();
  }

  /**
   * Takes one message's effects: for each side, a JSON array for each attempt, oldest first. An
   * effect that repeats an earlier one's type, {@code idempotency_key} and compared fields counts
   * once. One that repeats the key with other fields is an effect of its own, and matches only if
   * the other side did the same.
   *
   * @param message comes back in examples
   * @throws RowsException if they are unreadable; nothing is counted then
   */
  public Counts add(String message, List<String> legacyAttempts, List<String> shadowAttempts) {
    // Identical reports are counted without building their values, so no limit on those applies.
    // In two zones, the same text can be two times.
    if (legacyAttempts.equals(shadowAttempts)
        && legacyZone.normalized().equals(shadowZone.normalized())) {
      EffectCounter counter = new EffectCounter(rules.config(), legacyAttempts);
      if (!counter.repeatsAKey()) {
        return addIdentical(counter.byType());
      }
    }
    Map<String, List<ReportedEffect>> legacy =
        EffectReader.byType(rules, legacyAttempts, legacyZone);
    Map<String, List<ReportedEffect>> shadow =
        EffectReader.byType(rules, shadowAttempts, shadowZone);
    Set<String> types = new TreeSet<>(legacy.keySet());
    types.addAll(shadow.keySet());

    long matched = 0;
    long differing = 0;
    for (String type : types) {
      Pairing<ReportedEffect> pairing =
          pair(
              rules,
              type,
              legacy.getOrDefault(type, List.of()),
              shadow.getOrDefault(type, List.of()));
      count(message, type, pairing);
      matched += pairing.matched();
      differing +=
          pairing.mismatched().size() + pairing.onlyLegacy().size() + pairing.onlyShadow().size();
    }
    return new Counts(matched, differing);
  }

  /**
   * Finds how one attempt's effects differ from another's. Nothing is counted.
   *
   * @param onlyExtra whether the shadow may lack effects, as when both attempts failed
   */
  public void addDifferences(
      String legacyAttempt,
      String shadowAttempt,
      ExcusedValues excused,
      boolean onlyExtra,
      MessageDifferences found) {
    EffectRules lenient = new EffectRules(rules.config(), excused);
    Map<String, List<ReportedEffect>> legacy =
        EffectReader.byType(lenient, List.of(legacyAttempt), legacyZone);
    Map<String, List<ReportedEffect>> shadow =
        EffectReader.byType(lenient, List.of(shadowAttempt), shadowZone);
    Set<String> types = new TreeSet<>(legacy.keySet());
    types.addAll(shadow.keySet());
    for (String type : types) {
      Pairing<ReportedEffect> pairing =
          pair(
              lenient,
              type,
              legacy.getOrDefault(type, List.of()),
              shadow.getOrDefault(type, List.of()));
      for (Pairing.Pair<ReportedEffect> pair : pairing.mismatched()) {
        lenient
            .diagnose(type, pair.legacy(), pair.shadow())
            .forEach(
                (column, diagnosis) ->
                    found.add(
                        column,
                        diagnosis,
                        EffectRules.valueOf(type, column, pair.legacy(), pair.shadow()),
                        EffectRules.valueOf(type, column, pair.shadow(), pair.legacy())));
      }
      if (!pairing.onlyShadow().isEmpty() || !(onlyExtra || pairing.onlyLegacy().isEmpty())) {
        found.addUneven(
            type,
            legacy.getOrDefault(type, List.of()).size(),
            shadow.getOrDefault(type, List.of()).size());
      }
    }
  }

  /** Whether legacy's attempt has every effect of the earlier attempt. Nothing is counted. */
  public boolean repeats(String attempt, String earlier) {
    Map<String, List<ReportedEffect>> done =
        EffectReader.byType(rules, List.of(attempt), legacyZone);
    return EffectReader.byType(rules, List.of(earlier), legacyZone).entrySet().stream()
        .allMatch(
            type ->
                pair(
                            rules,
                            type.getKey(),
                            type.getValue(),
                            done.getOrDefault(type.getKey(), List.of()))
                        .matched()
                    == type.getValue().size());
  }

  private static Pairing<ReportedEffect> pair(
      EffectRules rules, String type, List<ReportedEffect> legacy, List<ReportedEffect> shadow) {
    return Pairing.of(
        legacy,
        shadow,
        new Pairing.Rules<>(
            (one, other) -> rules.diagnose(type, one, other).size(), EffectComparer::fingerprint));
  }

  /** Counts effects, not messages. A column is a type and a path, such as {@code email.to}. */
  public RowResult result() {
    return tally.result(
        column ->
            pairsByType.entrySet().stream()
                .filter(type -> column.startsWith(type.getKey() + "."))
                .max(Comparator.comparingInt(type -> type.getKey().length()))
                .map(Map.Entry::getValue)
                .orElse(0L),
        Side.LEGACY,
        DifferingKeys.NONE);
  }

  private Counts addIdentical(Map<String, Integer> byType) {
    long pairs = 0;
    for (Map.Entry<String, Integer> type : byType.entrySet()) {
      countPairs(type.getKey(), type.getValue());
      pairs += type.getValue();
    }
    tally.matched(pairs);
    return new Counts(pairs, 0);
  }

  private void countPairs(String type, long pairs) {
    if (pairsByType.size() < MAX_TYPES || pairsByType.containsKey(type)) {
      pairsByType.merge(type, pairs, Long::sum);
    }
  }

  private void count(String message, String type, Pairing<ReportedEffect> pairing) {
    long pairs = (long) pairing.matched() + pairing.mismatched().size();
    countPairs(type, pairs);
    if (pairing.onlyLegacy().size() != pairing.onlyShadow().size()) {
      tally.uneven(
          message, type, pairs + pairing.onlyLegacy().size(), pairs + pairing.onlyShadow().size());
    }
    Map<String, ShownValue> key = Map.of("type", new ShownValue(type, type));
    tally.matched(pairing.matched());
    for (Pairing.Pair<ReportedEffect> pair : pairing.mismatched()) {
      tally.mismatched(
          rules.diagnose(type, pair.legacy(), pair.shadow()),
          () -> new Example(message, key, show(type, pair.legacy()), show(type, pair.shadow())));
    }
    for (ReportedEffect effect : pairing.onlyLegacy()) {
      tally.alone(true, () -> new Example(message, key, show(type, effect), Map.of()));
    }
    for (ReportedEffect effect : pairing.onlyShadow()) {
      tally.alone(false, () -> new Example(message, key, Map.of(), show(type, effect)));
    }
  }

  /**
   * The column of a field in an example. Names that look like data, as in a map by email address or
   * id, become a star: columns are never masked.
   */
  public static String columnOf(String field) {
    return EffectRules.columnOf(field);
  }

  private static String fingerprint(ReportedEffect effect, boolean ofLegacy) {
    return effect.fields().values().stream()
        .map(ValueText::fingerprint)
        .collect(Collectors.joining("\0"));
  }

  private static Map<String, ShownValue> show(String type, ReportedEffect effect) {
    Map<String, ShownValue> shown = new LinkedHashMap<>();
    effect
        .fields()
        .forEach(
            (path, value) ->
                shown.put(type + path, ValueText.show(value, DifferenceTally.EXAMPLE_CHARS)));
    return Collections.unmodifiableMap(shown);
  }
}
