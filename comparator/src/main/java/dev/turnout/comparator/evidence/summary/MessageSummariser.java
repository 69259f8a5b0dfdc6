package dev.turnout.comparator.evidence.summary;

import dev.turnout.comparator.evidence.RouteActivity;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.join.MessageHistory;
import dev.turnout.comparator.join.SideHistory;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.store.blocks.BlockEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns a message's history into its {@link MessageSummary}, for the guard and for reports. */
public final class MessageSummariser {
  private static final List<Side> SIDES = List.of(Side.values());

  private final ResultReader reader;
  private final RouteActivity activity;
  private final PairComparer withLegacy;
  private final PairComparer withCandidate;
  private final boolean legacyHasDlq;
  private final boolean shadowHasDlq;
  private @Nullable String problem;

  public MessageSummariser(RouteConfig route, ResultReader reader, RouteActivity activity) {
    this.reader = reader;
    this.activity = activity;
    withLegacy = new PairComparer(route, Side.LEGACY);
    withCandidate = new PairComparer(route, Side.CANDIDATE);
    legacyHasDlq = RouteEvidence.hasDlq(route, Side.LEGACY);
    shadowHasDlq = RouteEvidence.hasDlq(route, Side.SHADOW);
  }

  /** Holds the differences found so far between the shadow and that live side. */
  public PairComparer comparer(Side live) {
    return live == Side.LEGACY ? withLegacy : withCandidate;
  }

  /** {@code counts} says whether a run of the shadow is of the judged period and version. */
  public MessageSummary summarise(MessageHistory history, Predicate<MessageResult> counts) {
    List<MessageResult> results = new ArrayList<>(2);
    for (Side side : SIDES) {
      SideHistory run = side == Side.SHADOW ? judgedRun(history) : history.onSide(side);
      if (run.isInvolved()) {
        // A dead letter overrides a success only if legacy's are read, as legacy may do that too.
        results.add(reader.read(history, side, run, legacyHasDlq));
      }
    }
    problem = reader.takeProblem();
    MessageSummary alone = new MessageSummary(results, null, problem);
    MessageResult shadow = alone.on(Side.SHADOW);
    MessageResult live = shadow == null ? null : alone.on(history.mirroredSide());
    if (shadow == null
        || live == null
        || !live.finished()
        || !counts.test(shadow)
        || isSameRelease(live, shadow)) {
      return alone;
    }
    MessageSummary.Pair pair = pair(history, live, shadow);
    return new MessageSummary(results, pair, problem);
  }

  /** The first run counts, so replaying until it works is no pass. A new version's replay wins. */
  public static SideHistory judgedRun(MessageHistory history) {
    BlockEntry first = history.onSide(Side.SHADOW).last();
    BlockEntry replayed = history.replay().last();
    return replayed != null
            && (first == null || first.version() != replayed.version() || isRefusal(first))
        ? history.replay()
        : history.onSide(Side.SHADOW);
  }

  /** Whether a shadow's outcome only says that its message could not be rewound. */
  public static boolean isRefusal(@Nullable BlockEntry outcome) {
    return outcome != null && outcome.hasChanges() && ChangeComparer.isRefusal(outcome.changes());
  }

  /** Comparing a version with itself is no evidence about it. */
  private static boolean isSameRelease(MessageResult live, MessageResult shadow) {
    return live.side() == Side.CANDIDATE
        && !live.version().isEmpty()
        && live.version().equals(shadow.version());
  }

  private MessageSummary.Pair pair(
      MessageHistory history, MessageResult live, MessageResult shadow) {
    SideHistory latest = history.latestShadow();
    BlockEntry theirs = latest.finalOutcomeWithRows();
    MessageSummary.Replay replay = MessageSummary.Replay.NONE_OR_FINE;
    if (history.replay().routed() != null
        && (theirs == null || (latest.failed() && !live.failed()))) {
      replay = theirs == null ? MessageSummary.Replay.OPEN : MessageSummary.Replay.FAILED;
    }
    ComparedDetails details = compare(history, live.side());
    problem = details.problem() == null ? problem : details.problem();
    return new MessageSummary.Pair(
        live,
        shadow,
        liveFailed(history, live, shadow),
        replay,
        details.effects(),
        details.rows(),
        details.changes());
  }

  ComparedDetails compare(MessageHistory history, Side live) {
    Optional<ComparedDetails> kept = ComparedDetails.keptIn(history);
    if (kept.isPresent()) {
      return kept.get();
    }
    SideHistory original = history.onSide(live);
    SideHistory latest = history.latestShadow();
    BlockEntry ours = original.finalOutcomeWithRows();
    BlockEntry theirs = latest.finalOutcomeWithRows();
    EffectComparer.Counts effects = PairComparer.NOTHING;
    EffectComparer.Counts rows = PairComparer.NOTHING;
    try {
      if (comparer(live).changes() != null) {
        return new ComparedDetails(effects, rows, changes(history, live), null);
      }
      // Runs that ended differently are one difference, not one more for each row and effect. A
      // message that the router sent twice may have run twice on either side.
      if (ours != null
          && theirs != null
          && original.failed() == latest.failed()
          && original.repeats() + latest.repeats() == 0) {
        effects = comparer(live).effects(history, original, latest);
        rows = activity.of(live).reportsRows() ? comparer(live).rows(history, ours, theirs) : rows;
      }
      return new ComparedDetails(effects, rows, null, null);
    } catch (RowsException e) {
      return new ComparedDetails(effects, rows, null, e.getMessage());
    }
  }

  private ChangeComparer.@Nullable Result changes(MessageHistory history, Side live) {
    // A replay that could not be rewound takes nothing away from a first run that was.
    SideHistory shadow =
        isRefusal(history.latestShadow().last()) ? judgedRun(history) : history.latestShadow();
    if (history.onSide(live).finalOutcome() == null || shadow.finalOutcome() == null) {
      return isRefusal(shadow.last()) ? ChangeComparer.Result.NOT_REWOUND : null;
    }
    return comparer(live).changes(history, history.onSide(live), shadow);
  }

  private boolean liveFailed(MessageHistory history, MessageResult live, MessageResult shadow) {
    SideHistory original = history.onSide(live.side());
    boolean failed =
        (shadowHasDlq || original.finalOutcome() == null) ? live.failed() : original.failed();
    // People retry failed jobs in production, but nobody does that for the shadow.
    boolean retriedByHand = shadow.failed() && original.everFailed();
    return failed || retriedByHand;
  }
}
