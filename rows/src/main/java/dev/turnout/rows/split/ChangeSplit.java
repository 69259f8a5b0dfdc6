package dev.turnout.rows.split;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.journal.LiveSample;
import dev.turnout.messages.Side;
import dev.turnout.rows.changes.RowChange;
import dev.turnout.rows.values.ExactJson;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Judges the candidate's changes against legacy's in a live split, job type by job type. */
public final class ChangeSplit {
  /** A rate this many times the other side's, or amounts this far apart, are no mix of keys. */
  private static final double GROSS_RATIO = 10;

  private static final double GROSS_SHIFT = 0.3;

  /** Odds of one in ten million, since there are many traits. */
  private static final ChanceModel CHANCE = new ChanceModel(Math.log(1e7), 1);

  /** So many messages that all do something, against a few that never do, raise a doubt. */
  private static final int ALWAYS = 10;

  private static final int NEVER = 3;

  /**
   * @param name a table, or a table and a column
   * @param summary a sentence without values
   * @param certain false where chance or the sides' different keys could still explain it
   */
  public record Difference(String jobType, String name, String summary, boolean certain) {}

  /** The counts are of sampled messages. */
  public record Result(long legacyMessages, long candidateMessages, List<Difference> differences) {}

  private final CaptureConfig capture;
  private final Map<String, ChangeProfile> legacy = new TreeMap<>();
  private final Map<String, ChangeProfile> candidate = new TreeMap<>();

  public ChangeSplit(CaptureConfig capture) {
    this.capture = capture;
  }

  public void add(LiveSample sample) {
    JsonNode changes = ExactJson.parse(sample.changes());
    if (changes != null) {
      (sample.side().equals(Side.LEGACY.label()) ? legacy : candidate)
          .computeIfAbsent(sample.jobType(), added -> new ChangeProfile())
          .add(sample.keyHash(), RowChange.net(changes, capture::compares), capture.ignore());
    }
  }

  public Result result() {
    List<Difference> differences = new ArrayList<>();
    candidate.forEach(
        (type, own) -> {
          if (legacy.containsKey(type)) {
            differences.addAll(differences(type, legacy.get(type), own));
          }
        });
    differences.sort(Comparator.comparing(difference -> !difference.certain()));
    return new Result(messages(legacy), messages(candidate), differences);
  }

  private static long messages(Map<String, ChangeProfile> side) {
    return side.values().stream().mapToLong(profile -> profile.messages).sum();
  }

  /** One for each table or column. A table that differs as a whole speaks for its columns. */
  private static Collection<Difference> differences(
      String type, ChangeProfile legacy, ChangeProfile candidate) {
    Map<String, Difference> byName = new LinkedHashMap<>();
    Comparator<ChangeProfile.Trait> plainestFirst =
        Comparator.comparing(ChangeProfile.Trait::name)
            .thenComparing(ChangeProfile.Trait::deed)
            .thenComparing(ChangeProfile.Trait::value);
    for (ChangeProfile.Trait trait :
        Stream.of(legacy, candidate)
            .flatMap(side -> side.messagesWith.keySet().stream())
            .distinct()
            .sorted(plainestFirst)
            .toList()) {
      Difference ofTable = byName.get(trait.table());
      inRate(type, trait, legacy, candidate)
          .or(() -> inAmount(type, trait, legacy, candidate))
          .filter(found -> ofTable == null || (found.certain() && !ofTable.certain()))
          .ifPresent(
              found ->
                  byName.merge(
                      found.name(),
                      found,
                      (first, next) -> first.certain() || !next.certain() ? first : next));
    }
    return byName.values();
  }

  private static Optional<Difference> inRate(
      String type, ChangeProfile.Trait trait, ChangeProfile legacy, ChangeProfile candidate) {
    double one = legacy.keysWith.getOrDefault(trait, 0);
    double other = candidate.keysWith.getOrDefault(trait, 0);
    boolean significant = CHANCE.ratesDiffer(one, other, legacy.keys.size(), candidate.keys.size());
    // A value may belong to a key, so it takes many keys to tell anything from one.
    if (!significant
        && !(trait.value().isEmpty()
            && (isOnlyBy(legacy, candidate, trait) || isOnlyBy(candidate, legacy, trait)))) {
      return Optional.empty();
    }
    double ofLegacy = one / legacy.keys.size();
    double ofCandidate = other / candidate.keys.size();
    String summary =
        String.format(
            Locale.ROOT,
            "legacy %s in %.0f%% of messages, and the candidate in %.0f%%",
            trait.deed(),
            100 * ofLegacy,
            100 * ofCandidate);
    boolean gross = Math.max(ofLegacy, ofCandidate) > GROSS_RATIO * Math.min(ofLegacy, ofCandidate);
    return Optional.of(new Difference(type, trait.name(), summary, significant && gross));
  }

  private static boolean isOnlyBy(
      ChangeProfile one, ChangeProfile other, ChangeProfile.Trait trait) {
    return one.messages >= ALWAYS
        && one.messagesWith.getOrDefault(trait, 0) == one.messages
        && other.messages >= NEVER
        && !other.messagesWith.containsKey(trait);
  }

  private static Optional<Difference> inAmount(
      String type, ChangeProfile.Trait trait, ChangeProfile legacy, ChangeProfile candidate) {
    MagnitudeHistogram one = legacy.amounts.get(trait);
    MagnitudeHistogram other = candidate.amounts.get(trait);
    if (one == null || other == null) {
      return Optional.empty();
    }
    double size = legacy.keysWith.getOrDefault(trait, 0);
    double otherSize = candidate.keysWith.getOrDefault(trait, 0);
    int shift = CHANCE.shift(one, size, other, otherSize);
    double gap = Math.max(one.lead(size, other, otherSize), other.lead(otherSize, one, size));
    String summary =
        "where it %s, the candidate's amounts are %s than legacy's"
            .formatted(trait.deed(), shift > 0 ? "larger" : "smaller");
    return shift == 0
        ? Optional.empty()
        : Optional.of(new Difference(type, trait.name(), summary, gap >= GROSS_SHIFT));
  }
}
