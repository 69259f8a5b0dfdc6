package dev.turnout.comparator.guard;

import dev.turnout.common.DaemonThreads;
import dev.turnout.common.HeapBudget;
import dev.turnout.common.LoggedRoute;
import dev.turnout.comparator.evidence.LegacyBaseline;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.RouteReadings;
import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.Judge;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.EvidenceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Judges one route's current step. Each call reads only the evidence that is new, and a checkpoint
 * in the store lets another process take over. Not thread-safe.
 */
public final class Guard {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);
  private static final Duration SAVE_EVERY = Duration.ofMinutes(5);

  /** Less new evidence is quicker to read again than to save, so it is saved only every 6 hours. */
  private static final long WORTH_SAVING_BYTES = 4 << 20;

  private static final Duration SAVE_AT_LEAST_EVERY = Duration.ofHours(6);

  /** The most pages read again: about 200 MB, so that a long catch-up is not done twice. */
  private static final int PAGES_AGAIN = 100;

  private static final int LEAST_BYTES = 1 << 20;

  private final Store store;
  private final long budget;
  private final SlowChecks slowChecks;
  private @Nullable StepTracker tracker;
  private List<EvidenceTable.Page> again = List.of();
  private Instant savedAt = Instant.EPOCH;
  private long erasures;
  private long unsavedBytes;
  private Instant baselineSavedAt = Instant.EPOCH;
  private long legacyReportsSaved;
  private boolean passedOverBefore;
  private boolean aborting;

  public Guard(Store store) {
    this(store, task -> DaemonThreads.named("tables").newThread(task).start());
  }

  /** {@code background} runs the {@link SlowChecks}, which may take minutes. */
  public Guard(Store store, Executor background) {
    this(store, background, Math.max(LEAST_BYTES, HeapBudget.bound(StepTracker.BUDGET_BYTES)));
  }

  Guard(Store store, Executor background, long budget) {
    this.store = store;
    this.budget = budget;
    slowChecks = new SlowChecks(store, background);
  }

  /** Blocks on the store only. While that cannot be read, the verdict is inconclusive. */
  public Judgement judge(RouteConfig route, Step step, Instant now) {
    StepTracker current;
    RouteEvidence evidence;
    Judgement judgement;
    try {
      current = tracker(route, step, now);
      catchUp(current, route.name(), step);
      evidence = current.evidence(route, new RouteReadings(store, route.name()), now);
      judgement = judge(current, evidence, step, now);
    } catch (StoreException e) {
      Check unread = Check.unread("store", String.valueOf(e.getMessage()));
      return new Judgement(
          now,
          step.side(),
          Map.of(),
          Verdict.INCONCLUSIVE,
          List.of(unread),
          false,
          false,
          null,
          false,
          unread);
    }
    // A new abort is returned at once, without waiting for the checkpoint to be written.
    boolean urgent = !aborting && judgement.verdict() == Verdict.ABORT;
    aborting = judgement.verdict() == Verdict.ABORT;
    if (!urgent) {
      save(current, evidence, step, now);
    }
    return judgement;
  }

  private Judgement judge(StepTracker current, RouteEvidence evidence, Step step, Instant now) {
    Judge judge = new Judge(evidence);
    Map<String, String> versions = judge.versions(judge.judgedSides(step.side()));
    CheckResults results =
        judge.runChecks(step.side(), slowChecks.latest(evidence, step, versions, now));
    List<String> doubts = new ArrayList<>(results.doubts());
    slowChecks.doubt(evidence.route(), now).ifPresent(doubts::add);
    boolean sameCode = judge.shadowSpeaksForCandidate(step.compares());
    // A shadow that names no version is no evidence for a candidate whose version has changed.
    boolean vouches =
        sameCode
            && (versions.containsKey(Side.SHADOW.label())
                || !evidence.version(Side.CANDIDATE).replacedAnother());
    PromotionCheck promotion =
        new PromotionCheck(evidence, step, current.census(), vouches, doubts);
    List<Check> checks = results.checks();
    return new Judgement(
        now,
        step.side(),
        versions,
        results.verdict(),
        checks,
        !step.isShadow()
            // A live worker on the shadow's queue would only get more copies after a rollback.
            && checks.stream()
                .filter(check -> !check.name().equals(Check.REAL_EFFECTS))
                .anyMatch(check -> check.aborts() && (sameCode || check.side() != Side.SHADOW)),
        promotion.proven(),
        promotion.provenIn(),
        current.isLegacyAlive(evidence.readings(), now),
        promotion.check());
  }

  private StepTracker tracker(RouteConfig route, Step step, Instant now) {
    long latest = store.checkpoints().erasures(route.name());
    if (latest != erasures) {
      // It may hold a key that is now forgotten. The stored checkpoint and blocks do not.
      tracker = null;
      erasures = latest;
    }
    StepTracker own = tracker != null && tracker.follows(route, step) ? tracker : null;
    // After a pause, another process may have saved a checkpoint that is further ahead.
    if (own == null || now.isAfter(own.judgedAt().plus(SAVE_EVERY).plus(route.abort().every()))) {
      LegacyBaseline baseline = LegacyBaseline.forStep(store, route.name(), step.since());
      StepTracker stored =
          store
              .checkpoints()
              .get(route.name())
              .flatMap(data -> StepTracker.restore(data, route, step, baseline, budget))
              .orElse(null);
      if (own == null || (stored != null && stored.lastBlock > own.lastBlock)) {
        own = stored == null ? new StepTracker(route, step, baseline, budget) : stored;
        again = List.of();
        savedAt = own.judgedAt();
        legacyReportsSaved = 0;
      }
    }
    tracker = own;
    return own;
  }

  private void catchUp(StepTracker current, String route, Step step) {
    EvidenceTable evidence = store.evidence();
    EvidenceTable.Selection fresh =
        current.lastBlock == 0
            ? evidence.select(
                route,
                current.start(),
                Instant.ofEpochMilli(Long.MAX_VALUE),
                evidence.lastBeforeSetBack(step.since()))
            : evidence.after(route, current.lastBlock);
    for (EvidenceTable.Page page : fresh.pages()) {
      evidence.read(page).forEach(current::read);
      current.lastBlock = page.ids()[page.ids().length - 1];
      unsavedBytes += page.bytes();
    }
    boolean passedOver = current.takePassedOver();
    if (passedOver || passedOverBefore) {
      for (EvidenceTable.Page page : again) {
        evidence.read(page).forEach(current::readAgain);
      }
    }
    passedOverBefore = passedOver;
    again =
        fresh
            .pages()
            .subList(Math.max(0, fresh.pages().size() - PAGES_AGAIN), fresh.pages().size());
  }

  /**
   * Saves the checkpoint and baseline when due. A step may be short, so the baseline is also saved
   * whenever legacy's outcomes have grown by half.
   */
  private void save(StepTracker current, RouteEvidence evidence, Step step, Instant now) {
    String route = evidence.route().name();
    boolean due = !now.isBefore(baselineSavedAt.plus(SAVE_EVERY));
    long reports = evidence.count(Side.LEGACY, own -> own.reports);
    try {
      if (reports > legacyReportsSaved + (due ? 0 : legacyReportsSaved / 2)) {
        current.nextBaseline(evidence).saveForNextStep(store, route, step.since());
        legacyReportsSaved = reports;
        baselineSavedAt = now;
      }
      if (!now.isBefore(
          savedAt.plus(unsavedBytes >= WORTH_SAVING_BYTES ? SAVE_EVERY : SAVE_AT_LEAST_EVERY))) {
        savedAt = now;
        unsavedBytes = 0;
        store.checkpoints().put(route, current.checkpoint(), erasures);
      }
    } catch (StoreException e) {
      LOG.warn(
          "Route {}: the guard's checkpoint was not saved. {}",
          new LoggedRoute(route),
          e.getMessage());
    }
  }
}
