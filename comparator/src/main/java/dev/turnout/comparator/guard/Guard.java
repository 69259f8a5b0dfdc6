package dev.turnout.comparator.guard;

import dev.turnout.brokers.Daemons;
import dev.turnout.brokers.Heap;
import dev.turnout.comparator.judge.Probes;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.Renamer;
import dev.turnout.config.RouteConfig;
import dev.turnout.store.Evidence;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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

  /** About 200 MB, so that catching up with a long step is not done twice. */
  private static final int PAGES_AGAIN = 100;

  private static final int LEAST_BYTES = 1 << 20;

  private final Store store;
  private final long budget;
  private final RowWatch rows;
  private @Nullable Watch watch;
  private List<Evidence.Page> again = List.of();
  private Instant savedAt = Instant.EPOCH;
  private boolean passedOverBefore;
  private boolean aborting;

  public Guard(Store store) {
    this(store, task -> Daemons.named("tables").newThread(task).start());
  }

  /** {@code background} runs the reading of users' tables, which may take minutes. */
  public Guard(Store store, Executor background) {
    this(store, background, Math.max(LEAST_BYTES, Heap.bound(Watch.BUDGET_BYTES)));
  }

  Guard(Store store, Executor background, long budget) {
    this.store = store;
    this.budget = budget;
    rows = new RowWatch(store, background);
  }

  /** Blocks on the store only. While that cannot be read, the verdict is inconclusive. */
  public Judgement judge(RouteConfig route, Step step, Instant now) {
    Watch current;
    Judgement judgement;
    try {
      current = watch(route, step, now);
      catchUp(current, route.name(), now);
      judgement = current.judge(Probes.of(store, route.name()), rows.checks(route, step, now), now);
    } catch (StoreException e) {
      Check unread = Check.unread("store", String.valueOf(e.getMessage()));
      return new Judgement(
          now, step.side(), Verdict.INCONCLUSIVE, List.of(unread), false, null, false, unread);
    }
    // A new abort does not wait for a write.
    boolean urgent = !aborting && judgement.verdict() == Verdict.ABORT;
    aborting = judgement.verdict() == Verdict.ABORT;
    if (!urgent && !now.isBefore(savedAt.plus(SAVE_EVERY))) {
      save(current, route.name(), now);
    }
    return judgement;
  }

  private Watch watch(RouteConfig route, Step step, Instant now) {
    Watch own = watch != null && watch.follows(step) ? watch : null;
    if (own != null && !own.isFor(route)) {
      own = Watch.restore(own.checkpoint(), route, step, budget).orElseThrow();
    }
    // After a pause, another process may have got further.
    if (own == null || now.isAfter(own.judgedAt().plus(SAVE_EVERY).plus(route.abort().every()))) {
      Watch stored =
          store
              .checkpoints()
              .get(route.name())
              .flatMap(data -> Watch.restore(data, route, step, budget))
              .orElse(null);
      if (own == null || (stored != null && stored.lastBlock > own.lastBlock)) {
        own =
            stored == null ? new Watch(route, step, budget, new Renamer(route.jobTypes())) : stored;
        again = List.of();
        savedAt = own.judgedAt();
      }
    }
    watch = own;
    return own;
  }

  private void catchUp(Watch current, String route, Instant now) {
    Evidence evidence = store.evidence();
    Evidence.Selection fresh =
        current.lastBlock == 0
            ? evidence.select(route, current.start(), Instant.ofEpochMilli(Long.MAX_VALUE), 0)
            : evidence.after(route, current.lastBlock);
    for (Evidence.Page page : fresh.pages()) {
      evidence.read(page).forEach(block -> current.read(block, now));
      current.lastBlock = page.ids()[page.ids().length - 1];
    }
    boolean passedOver = current.takePassedOver();
    if (passedOver || passedOverBefore) {
      for (Evidence.Page page : again) {
        evidence.read(page).forEach(block -> current.readAgain(block, now));
      }
    }
    passedOverBefore = passedOver;
    again =
        fresh
            .pages()
            .subList(Math.max(0, fresh.pages().size() - PAGES_AGAIN), fresh.pages().size());
  }

  private void save(Watch current, String route, Instant now) {
    savedAt = now;
    try {
      store.checkpoints().put(route, current.checkpoint());
    } catch (StoreException e) {
      LOG.warn("Route {}: the guard's checkpoint was not saved. {}", route, e.getMessage());
    }
  }
}
