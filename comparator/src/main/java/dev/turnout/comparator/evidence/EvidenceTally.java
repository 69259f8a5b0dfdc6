package dev.turnout.comparator.evidence;

import dev.turnout.comparator.evidence.bins.AgeHistogram;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.Bins;
import dev.turnout.comparator.evidence.bins.OutputThreshold;
import dev.turnout.comparator.evidence.summary.MessageResult;
import dev.turnout.comparator.evidence.summary.MessageSummary;
import dev.turnout.comparator.join.NameTable;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Adds message summaries up into {@link Bins}. They may come in any order. */
public final class EvidenceTally {
  /** Job types past this many are judged together. */
  private static final int MOST_JOB_TYPES = 200;

  /** How long a side's outcomes are waited for, in multiples of {@code maturity}. */
  public static final int PATIENCE = 8;

  private final RouteConfig route;
  private final RouteActivity activity;
  private final LegacyBaseline baseline;
  private final EvidenceSpan span;
  private final Bins bins;
  private final boolean earlierEffects;
  private final boolean earlierRows;
  private final Map<String, Double> slowLimits = new HashMap<>();
  private final Set<String> jobTypes;
  private final Map<Side, FailingKeys> keys = new EnumMap<>(Side.class);
  private final Map<Side, String> problems = new EnumMap<>(Side.class);

  /** Counts messages with no known key, to spread them evenly over the groups of keys. */
  private int keyless;

  /** Only the span's start and end are used. */
  public EvidenceTally(
      RouteConfig route,
      RouteActivity activity,
      LegacyBaseline baseline,
      EvidenceSpan span,
      int mostBins) {
    this(route, activity, baseline, span, new Bins(Bins.width(route.abort().window()), mostBins));
  }

  private EvidenceTally(
      RouteConfig route,
      RouteActivity activity,
      LegacyBaseline baseline,
      EvidenceSpan span,
      Bins bins) {
    this.route = route;
    this.activity = activity;
    this.baseline = baseline;
    this.span = span;
    this.bins = bins;
    Bin earlier = baseline.sum(type -> true);
    earlierEffects = earlier.total(BinCounter.EFFECTS_COUNTED) > 0;
    earlierRows = earlier.total(BinCounter.ROWS_COUNTED) > 0;
    jobTypes = new HashSet<>(route.abort().jobs().keySet());
    durations(route.abort())
        .forEach(limit -> slowLimits.put(BinCounter.slowerThan(limit), limit.toNanos() / 1e6));
  }

  /** Every configured duration limit. Each has its own counter, so it must be known up front. */
  public static SortedSet<Duration> durations(AbortLimits limits) {
    SortedSet<Duration> all = new TreeSet<>(limits.duration().values());
    limits.jobs().values().forEach(own -> all.addAll(own.duration().values()));
    return all;
  }

  /** A copy to add to for one judgement. The original must not change while it is in use. */
  public EvidenceTally copy() {
    EvidenceTally copy = new EvidenceTally(route, activity, baseline, span, bins.copy());
    copy.jobTypes.addAll(jobTypes);
    keys.forEach((side, own) -> copy.keys.put(side, own.copy()));
    copy.problems.putAll(problems);
    return copy;
  }

  public Bins bins() {
    return bins;
  }

  public FailingKeys keys(Side side) {
    return keys.computeIfAbsent(side, added -> new FailingKeys());
  }

  /** Why some message's effects or rows could not be read. */
  public @Nullable String problem(Side side) {
    return problems.get(side);
  }

  /** Discards a side's counts, when a new version of its consumer starts. */
  public void clear(Side side) {
    bins.clear(side);
    keys.remove(side);
    problems.remove(side);
  }

  /** Whether a result is of the period and its side's present version. Safe during an add. */
  public boolean counts(MessageResult result) {
    if (!(result.routed() && span.contains(result.routedAt()))
        && !(result.attempted() && span.contains(result.reportedAt()))) {
      return false;
    }
    VersionHistory.Present version = activity.of(result.side()).versions.present();
    return result.attempted() ? version.includes(result) : result.routedAt() >= version.noticedAt();
  }

  /**
   * @param weight how many messages it stands for in a sample
   * @param first whether it is its key's first message
   * @param settled whether the caller has stopped waiting for more evidence about it
   */
  public void add(MessageSummary message, int weight, boolean first, long now, boolean settled) {
    for (MessageResult result : message.results()) {
      MessageSummary.Pair pair = result.side() == Side.SHADOW ? message.pair() : null;
      // A message that could never leave legacy is left out of rates, but its pair may differ.
      boolean rated = result.routed() ? result.judged() : result.finished() || result.named();
      if ((!rated && pair == null) || !counts(result)) {
        continue;
      }
      long from = Math.max(span.from(), activity.of(result.side()).versions.present().noticedAt());
      long time = result.routed() ? result.routedAt() : result.reportedAt();
      Bin bin = bins.at(slice(result), Math.max(time, from), now);
      if (pair != null && pair.changes() != null) {
        changes(bin, pair.changes());
      }
      if (pair != null && pair.isVoid()) {
        continue;
      }
      if (rated) {
        rate(
            bin,
            result,
            weight,
            first,
            settled ? AgeHistogram.OLDEST : AgeHistogram.of(now - Math.max(time, from)));
      }
      if (pair != null) {
        paired(bin, pair, settled ? Long.MAX_VALUE : now);
      }
      if (message.problem() != null) {
        problems.put(result.side(), message.problem());
      }
    }
  }

  private static void changes(Bin bin, ChangeComparer.Result result) {
    boolean differs = result == ChangeComparer.Result.MISMATCHED;
    bin.add(
        differs || result == ChangeComparer.Result.MATCHED
            ? BinCounter.CHANGES
            : BinCounter.NOT_COMPARABLE,
        0,
        1);
    bin.add(BinCounter.DIFFERING_CHANGES, 0, differs ? 1 : 0);
  }

  private void rate(Bin bin, MessageResult result, int weight, boolean first, int age) {
    if (weight > 1) {
      bin.add(BinCounter.SAMPLING, 0, weight * (weight - 1.0));
    }
    if (result.namesakes() > 0) {
      bin.add(BinCounter.NAMESAKES, 0, (double) weight * result.namesakes());
    }
    if (result.finished()) {
      int group =
          result.key() == 0 ? Math.floorMod(keyless++, Bin.GROUPS) : Bin.groupOf(result.key());
      finished(bin, result, group, weight, first);
    } else {
      bin.add(result.attempted() ? BinCounter.RETRYING : BinCounter.SILENT, age, weight);
    }
  }

  private Bins.Slice slice(MessageResult result) {
    String type = result.jobType();
    boolean apart =
        jobTypes.contains(type) || (jobTypes.size() < MOST_JOB_TYPES && jobTypes.add(type));
    return new Bins.Slice(result.side(), !result.routed(), apart ? type : NameTable.OTHER_NAME);
  }

  private void finished(Bin bin, MessageResult result, int group, int weight, boolean first) {
    bin.add(BinCounter.FINISHED, group, weight);
    if (result.failed()) {
      bin.add(BinCounter.FAILED, group, weight);
    }
    if (first) {
      bin.add(BinCounter.FIRST, 0, 1);
      bin.add(BinCounter.FIRST_FAILED, 0, result.failed() ? 1 : 0);
    }
    if (result.attempted() && !result.named()) {
      bin.add(BinCounter.ANONYMOUS, 0, weight);
    }
    if (result.gapped()) {
      bin.add(BinCounter.ATTEMPT_GAPS, 0, weight);
    }
    if (result.routed() && result.attempted()) {
      bin.add(BinCounter.ENDED, AgeHistogram.of(result.reportedAt() - result.routedAt()), weight);
      bin.add(BinCounter.HEARD, AgeHistogram.of(result.heardAt() - result.routedAt()), weight);
    }
    byKey(bin, result, group, weight);
    timed(bin, result.slowestMillis(), group, weight);
    outputs(bin, result, group, weight);
  }

  private void outputs(Bin bin, MessageResult result, int group, int weight) {
    boolean effects = isReported(Side.LEGACY, true, result);
    boolean rows = isReported(Side.LEGACY, false, result);
    if (effects) {
      bin.add(
          result.failed() ? BinCounter.FAILED_EFFECTS_COUNTED : BinCounter.EFFECTS_COUNTED,
          group,
          weight);
    }
    if (rows && !result.failed()) {
      bin.add(BinCounter.ROWS_COUNTED, group, weight);
    }
    for (String output : result.outputs()) {
      if (OutputThreshold.isEffect(output) ? effects : rows) {
        bin.add(output, group, weight);
      } else if (OutputThreshold.isEffect(output)) {
        bin.add(BinCounter.UNCOMPARED_EFFECTS, 0, weight);
      }
    }
  }

  /** Whether that side was reporting its effects, or its rows, when this message ended. */
  private boolean isReported(Side side, boolean effects, MessageResult when) {
    return (side == Side.LEGACY && (effects ? earlierEffects : earlierRows))
        || when.reportedAt() >= activity.of(side).reportsFrom(effects, route.abort());
  }

  private void byKey(Bin bin, MessageResult result, int group, int weight) {
    Double usual = baseline.proneKeys().isEmpty() ? null : baseline.proneKeys().get(result.key());
    if (usual != null) {
      bin.add(BinCounter.PRONE, group, weight);
      bin.add(BinCounter.PRONE_FAILED, group, result.failed() ? weight : 0);
      bin.add(BinCounter.PRONE_EXPECTED, group, usual * weight);
    } else if (result.side() != Side.LEGACY && result.key() != 0) {
      keys(result.side()).add(result.key(), result.failed());
    }
  }

  private void timed(Bin bin, float millis, int group, int weight) {
    if (Float.isNaN(millis)) {
      return;
    }
    bin.add(BinCounter.TIMED, group, weight);
    bin.add(BinCounter.MILLIS, group, (double) weight * millis);
    bin.add(BinCounter.LOG_MILLIS, group, weight * Math.log1p(millis));
    if (!slowLimits.isEmpty()) {
      slowLimits.forEach((event, most) -> bin.add(event, 0, millis > most ? weight : 0));
    }
  }

  /** Pairs ignore sampling weights: only pairs that were really compared rule anything out. */
  private void paired(Bin bin, MessageSummary.Pair pair, long now) {
    if (pair.replay() != MessageSummary.Replay.NONE_OR_FINE) {
      bin.add(
          pair.replay() == MessageSummary.Replay.OPEN
              ? BinCounter.OPEN_REPLAYS
              : BinCounter.FAILED_REPLAYS,
          0,
          1);
    }
    if (!pair.shadow().finished()) {
      return;
    }
    BinCounter event =
        pair.differs()
            ? new OneSidedFailure(pair, activity).event(now, route.abort().maturity().toMillis())
            : BinCounter.PAIRS;
    boolean byDirection = event == BinCounter.OUTAGE_PAIRS || event == BinCounter.TROUBLED_PAIRS;
    bin.add(event, byDirection && pair.shadow().failed() ? 1 : 0, 1);
    if (event == BinCounter.DIFFERING_PAIRS) {
      bin.add(BinCounter.PAIRS, 0, 1);
    }
    if (pair.live().side() == Side.CANDIDATE) {
      bin.add(BinCounter.RELEASE_PAIRS, 0, 1);
    }
    if (isComparable(pair.live(), true)) {
      compared(bin, pair.effects(), BinCounter.EFFECTS, BinCounter.DIFFERING_EFFECTS);
    } else if (pair.effects().differing() > 0) {
      bin.add(BinCounter.UNCOMPARED_EFFECTS, 0, 1);
    }
    if (isComparable(pair.live(), false)) {
      compared(bin, pair.rows(), BinCounter.ROWS, BinCounter.DIFFERING_ROWS);
    }
  }

  /** A run that lists effects or rows proves that its side reported them, however rarely. */
  private boolean isComparable(MessageResult live, boolean effects) {
    return isReported(live.side(), effects, live)
        || (!live.outputs().isEmpty()
            && live.outputs().stream()
                .anyMatch(output -> OutputThreshold.isEffect(output) == effects));
  }

  private static void compared(
      Bin bin, EffectComparer.Counts counts, BinCounter all, BinCounter differing) {
    if (counts.matched() + counts.differing() > 0) {
      bin.add(all, 0, (double) counts.matched() + counts.differing());
      bin.add(differing, 0, (double) counts.differing());
    }
  }

  public void write(DataOutput out) throws IOException {
    bins.write(out);
    for (Side side : Side.values()) {
      keys(side).write(out);
      out.writeUTF(problems.getOrDefault(side, ""));
    }
  }

  public void read(DataInput in) throws IOException {
    bins.read(in);
    for (Side side : Side.values()) {
      jobTypes.addAll(bins.jobTypes(side));
      keys(side).read(in);
      problems.put(side, in.readUTF());
    }
    problems.values().removeIf(String::isEmpty);
  }
}
