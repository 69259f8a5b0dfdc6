package dev.turnout.rows.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.CaptureLimits;
import dev.turnout.capture.NotComparable;
import dev.turnout.capture.calls.HttpCall;
import dev.turnout.config.EffectsConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.DifferingKeys;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.rows.pairing.DifferenceTally;
import dev.turnout.rows.pairing.MessageDifferences;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.ExcusedValues;
import dev.turnout.rows.values.HashMatcher;
import java.time.ZoneId;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a live side's run of a message with its rewound shadow's: the rows that each changed,
 * and its calls and other effects. It counts messages, in bounded memory. Not thread-safe.
 */
public final class ChangeComparer {
  /**
   * One side's run.
   *
   * @param effects of its last attempt, as JSON lists
   * @param earlier the same for each attempt before that
   */
  public record Run(boolean failed, List<String> effects, List<List<String>> earlier) {
    private List<String> allEffects() {
      return Stream.concat(earlier.stream().flatMap(List::stream), effects.stream()).toList();
    }
  }

  /** How one message compares. */
  public enum Result {
    MATCHED,
    MISMATCHED,
    /** Only its outcome can be compared. */
    CHANGES_UNKNOWN,
    /** The shadow did not start from the live side's state, so its outcome says nothing either. */
    NOT_REWOUND
  }

  private record Rows(List<RowChange> live, List<RowChange> shadow) {
    /** As TABLE.COLUMN. Two hashes say nothing of whether their values count as equal. */
    Set<String> hiddenApartFrom(Set<String> ignored) {
      return Stream.concat(live.stream(), shadow.stream())
          .flatMap(
              row ->
                  row.hidden()
                      .filter(column -> !ignored.contains(column))
                      .map(column -> row.table() + "." + column))
          .filter(name -> !ignored.contains(name))
          .collect(Collectors.toSet());
    }
  }

  private final CaptureConfig capture;
  private final EffectsConfig rules;
  private final ZoneId zone;
  private final EffectComparer effects;
  private final DifferenceTally tally = new DifferenceTally();
  private final Map<NotComparable, Long> notComparable = new EnumMap<>(NotComparable.class);

  public ChangeComparer(
      CaptureConfig capture, EffectsConfig effectRules, ZoneId liveZone, ZoneId shadowZone) {
    this.capture = capture;
    zone = liveZone;
    rules =
        new EffectsConfig(
            Stream.concat(capture.ignore().stream(), effectRules.ignore().stream())
                .collect(Collectors.toSet()),
            effectRules.tolerance(),
            effectRules.hash());
    effects = new EffectComparer(rules, liveZone, shadowZone);
  }

  /**
   * Whether a shadow's {@code changes} say that it could not be rewound. Reads only their start.
   */
  public static boolean isRefusal(byte[] changes) {
    return new String(changes, 0, Math.min(changes.length, 32), UTF_8)
        .contains("\"not_comparable\"");
  }

  /**
   * @param message comes back in examples
   * @param changes the shadow's, as {@code turnout_changes()} gives them; empty if it gave none
   * @throws RowsException if the effects are unreadable; nothing is counted then
   */
  public Result add(String message, Run live, Run shadow, byte[] changes) {
    JsonNode json =
        requireNonNullElse(ExactJson.parse(new String(changes, UTF_8)), MissingNode.getInstance());
    if (json.hasNonNull("not_comparable")) {
      return skip(NotComparable.of(json.path("not_comparable").asText()), Result.NOT_REWOUND);
    } else if (!json.path("live").path("changes").isArray()
        || !json.path("shadow").path("changes").isArray()) {
      return skip(NotComparable.NOT_REPORTED, Result.CHANGES_UNKNOWN);
    } else if (json.hasNonNull("attempts")
        && json.path("attempts").asInt() <= live.earlier().size()) {
      // A consumer that does not say how its attempts end had further ones after the rewind.
      return skip(NotComparable.UNFINISHED, Result.NOT_REWOUND);
    } else if (isCut(json)
        && json.path("live").path("changes").size() > CaptureLimits.MOST_ROWS / 4) {
      // A few more statements for the same rows would be enough to pass the limit.
      return skip(NotComparable.TOO_LARGE, Result.CHANGES_UNKNOWN);
    }
    HashMatcher.requireOneKey(
        Stream.concat(live.allEffects().stream(), shadow.allEffects().stream()).toList());
    Rows rows = new Rows(changesOf(json, "live"), changesOf(json, "shadow"));
    Set<String> hidden = rows.hiddenApartFrom(rules.ignore());
    MessageDifferences found = differences(json, rows, rulesIgnoring(hidden), live, shadow);
    if (!found.isEmpty() && json.path("overlapped").asBoolean()) {
      return skip(NotComparable.OVERLAPPED, Result.NOT_REWOUND);
    } else if (found.isEmpty() && !hidden.isEmpty()) {
      return skip(NotComparable.HIDDEN, Result.CHANGES_UNKNOWN);
    }
    found.countIn(tally, message);
    return found.isEmpty() ? Result.MATCHED : Result.MISMATCHED;
  }

  private EffectsConfig rulesIgnoring(Set<String> more) {
    return new EffectsConfig(
        Stream.concat(rules.ignore().stream(), more.stream()).collect(Collectors.toSet()),
        rules.tolerance(),
        rules.hash());
  }

  private static boolean isCut(JsonNode changes) {
    return changes.path("shadow").path("cut").asBoolean();
  }

  private Result skip(NotComparable reason, Result result) {
    notComparable.merge(reason, 1L, Long::sum);
    return result;
  }

  private MessageDifferences differences(
      JsonNode json, Rows rows, EffectsConfig rowRules, Run live, Run shadow) {
    MessageDifferences found = new MessageDifferences();
    RunDifferences runs =
        new RunDifferences(
            new RunTimes(
                RunTimes.Period.of(json.path("live")),
                RunTimes.Period.of(json.path("shadow")),
                zone));
    if (isCut(json)) {
      found.addAlone("changes", false, "changes more than can be recorded");
    }
    if (live.failed() != shadow.failed()) {
      found.addAlone("outcome", live.failed(), "fails");
    }
    // A shadow that failed alone lacks every row, which would only repeat that one difference.
    if (live.failed() || !shadow.failed()) {
      new RowChangeComparer(rowRules, runs, zone, found).compare(rows.live(), rows.shadow());
    }
    // A failed run may have stopped at any point.
    boolean bothFailed = live.failed() && shadow.failed();
    AttemptEffects ofLive = read(bothFailed ? live.allEffects() : live.effects());
    AttemptEffects ofShadow = read(shadow.effects());
    effects.addDifferences(
        ofLive.jsonFor(ofShadow),
        ofShadow.jsonAgainst(ofLive),
        throughHashes(runs, json),
        shadow.failed(),
        found);
    addRepeatedEffects(live, shadow, found);
    return found;
  }

  /** An effect may have only the hash of a key that its run drew, which the rows have in plain. */
  private ExcusedValues throughHashes(RunDifferences runs, JsonNode changes) {
    HashMatcher hashes = new HashMatcher(rules.hash());
    return (name, live, shadow) ->
        runs.excuses(name, live, shadow)
            || (rules.hash() != null
                && runs.excuses(
                    name,
                    hashes.resolveAmong(live, () -> DrawnKeys.in(changes)),
                    hashes.resolveAmong(shadow, () -> DrawnKeys.in(changes))));
  }

  /**
   * What a retry does again: an email sent before a call that fails, or a charge under a new key.
   */
  private void addRepeatedEffects(Run live, Run shadow, MessageDifferences found) {
    if (live.earlier().isEmpty()
        && shadow.earlier().isEmpty()
        && !read(shadow.effects()).metPassingFailure()) {
      return;
    }
    Set<String> ofLive =
        live.earlier().stream()
            .map(this::read)
            .flatMap(AttemptEffects::unsafeToRepeat)
            .collect(Collectors.toSet());
    shadow.earlier().stream()
        .map(this::read)
        .filter(AttemptEffects::metPassingFailure)
        .flatMap(AttemptEffects::unsafeToRepeat)
        .filter(
            type ->
                !live.earlier().isEmpty()
                    && !ofLive.contains(type)
                    && !rules.ignore().contains(type))
        .forEach(type -> found.addAlone(type, false, "does it in an attempt that then fails"));
    Set<String> rekeyedByLive = read(live.allEffects()).rekeyed();
    read(shadow.allEffects()).rekeyed().stream()
        .filter(call -> !rekeyedByLive.contains(call))
        .filter(
            call ->
                Collections.disjoint(
                    rules.ignore(), List.of(call, "idempotency_key", call + ".idempotency_key")))
        .forEach(
            call ->
                found.addAlone(call + ".idempotency_key", false, "changes it when it tries again"));
  }

  private AttemptEffects read(List<String> lists) {
    return new AttemptEffects(lists, !rules.ignore().contains(HttpCall.EFFECT_TYPE));
  }

  private List<RowChange> changesOf(JsonNode json, String side) {
    return RowChange.net(json.path(side).path("changes"), capture::compares);
  }

  /** Counts messages. A column is a table or a call, with or without one of its fields. */
  public RowResult result() {
    return tally.result(column -> tally.pairs(), Side.LEGACY, DifferingKeys.NONE);
  }

  public Map<NotComparable, Long> notComparable() {
    return Collections.unmodifiableMap(notComparable);
  }
}
