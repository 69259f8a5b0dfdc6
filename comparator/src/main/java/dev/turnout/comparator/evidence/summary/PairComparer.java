package dev.turnout.comparator.evidence.summary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.capture.NotComparable;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.SideConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.rows.values.HashMatcher;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the effects and rows that the shadow and one live side report for each message. */
public final class PairComparer {
  static final EffectComparer.Counts NOTHING = new EffectComparer.Counts(0, 0);

  private final EffectComparer effects;
  private final EffectComparer rows;

  private final Set<String> configuredTables;
  private final @Nullable ChangeComparer changes;

  PairComparer(RouteConfig route, Side live) {
    effects = new EffectComparer(route.effects(), zone(route, live), zone(route, Side.SHADOW));
    rows = new EffectComparer(route.effects(), zone(route, live), zone(route, Side.SHADOW));
    configuredTables = configuredTables(route);
    changes =
        route.capture() == null
            ? null
            : new ChangeComparer(
                route.capture(), route.effects(), zone(route, live), zone(route, Side.SHADOW));
  }

  /** The tables that are compared in the user's database, and so not from reported rows. */
  public static NavigableSet<String> configuredTables(RouteConfig route) {
    NavigableSet<String> tables = new TreeSet<>();
    for (RowsConfig config : route.rows()) {
      Stream.of(config.legacy(), config.other(), config.candidate())
          .flatMap(side -> Stream.ofNullable(side.table()))
          .forEach(tables::add);
      tables.add(config.name());
    }
    return tables;
  }

  public static ZoneId zone(RouteConfig route, Side side) {
    SideConfig config = route.sides().get(side);
    return config == null ? ZoneOffset.UTC : config.zone();
  }

  /** Compares two runs' effects. Throws {@link RowsException} when they cannot be read. */
  EffectComparer.Counts effects(MessageHistory history, SideHistory live, SideHistory shadow) {
    List<String> onLive = OutputCounter.effectsOf(live);
    boolean retriedAlone = live.attempts().size() > shadow.attempts().size();
    return compare(
        effects,
        history,
        retriedAlone ? withoutRepeats(onLive) : onLive,
        OutputCounter.effectsOf(shadow));
  }

  /** Drops attempts that the last one repeats: live calls can time out, the shadow's cannot. */
  private List<String> withoutRepeats(List<String> attempts) {
    if (attempts.size() < 2) {
      return attempts;
    }
    String last = attempts.get(attempts.size() - 1);
    Stream<String> notRepeated =
        attempts.subList(0, attempts.size() - 1).stream()
            .filter(earlier -> !effects.repeats(last, earlier));
    return Stream.concat(notRepeated, Stream.of(last)).toList();
  }

  /** Compares the rows that the two final outcomes report. */
  EffectComparer.Counts rows(MessageHistory history, BlockEntry live, BlockEntry shadow) {
    return compare(rows, history, asEffects(live), asEffects(shadow));
  }

  private List<String> asEffects(BlockEntry outcome) {
    return outcome.hasRows()
        ? List.of(ReportedRows.asEffects(outcome.rows(), configuredTables))
        : List.of();
  }

  private static EffectComparer.Counts compare(
      EffectComparer comparer, MessageHistory history, List<String> live, List<String> shadow) {
    if (live.isEmpty() && shadow.isEmpty()) {
      return NOTHING;
    }
    HashMatcher.requireOneKey(Stream.concat(live.stream(), shadow.stream()).toList());
    return comparer.add(reference(history), live, shadow);
  }

  /** A comparer keeps one text per example, so that text carries both ids. */
  private static String reference(MessageHistory history) {
    String trace = requireNonNullElse(history.traceId(history.latestShadow()), "");
    return trace.replace('\n', ' ') + "\n" + history.id();
  }

  /** Compares two finished runs on a route with capture. Throws as {@link #effects} does. */
  ChangeComparer.Result changes(MessageHistory history, SideHistory live, SideHistory shadow) {
    // The shadow repeats the first run that ended, whatever was retried by hand after it.
    BlockEntry original =
        live.attempts().stream()
            .filter(attempt -> attempt.result() != AttemptResult.RETRY)
            .min(Comparator.comparingLong(BlockEntry::time))
            .orElseThrow();
    BlockEntry repeat = requireNonNull(shadow.finalOutcome());
    List<BlockEntry> calls = history.callsOf(shadow);
    // A call without its effect is one that the router could not look up in the recording.
    boolean answered = calls.stream().allMatch(BlockEntry::hasEffects);
    return requireNonNull(changes)
        .add(
            reference(history),
            run(live, original, List.of()),
            run(shadow, repeat, calls),
            answered ? repeat.changes() : NotComparable.JOURNAL_FAILED.json().getBytes(UTF_8));
  }

  private static ChangeComparer.Run run(SideHistory side, BlockEntry last, List<BlockEntry> calls) {
    List<List<String>> earlier =
        side.attempts().stream()
            .filter(
                attempt -> attempt.result() == AttemptResult.RETRY && attempt.time() <= last.time())
            .map(
                attempt ->
                    effectsOf(
                        attempt,
                        calls.stream().filter(call -> call.attempt() == attempt.attempt())))
            .toList();
    Stream<BlockEntry> ofLast =
        calls.stream().filter(call -> call.attempt() == 0 || call.attempt() >= last.attempt());
    return new ChangeComparer.Run(
        last.result() == AttemptResult.FAILED, effectsOf(last, ofLast), earlier);
  }

  private static List<String> effectsOf(BlockEntry attempt, Stream<BlockEntry> calls) {
    return Stream.concat(Stream.of(attempt), calls)
        .filter(BlockEntry::hasEffects)
        .map(entry -> new String(entry.effects(), UTF_8))
        .toList();
  }

  /** Null without capture. */
  public @Nullable ChangeComparer changes() {
    return changes;
  }

  /** Each example's route key is a trace id, a line break and a message id. */
  public RowResult effects() {
    return effects.result();
  }

  public RowResult rows() {
    return rows.result();
  }
}
