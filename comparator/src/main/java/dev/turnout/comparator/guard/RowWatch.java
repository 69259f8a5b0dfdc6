package dev.turnout.comparator.guard;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.judge.Span;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.comparator.tally.RouteComparison;
import dev.turnout.comparator.tally.Stage;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares rows on a thread of its own, so that a user's slow database delays no other limit. */
final class RowWatch {
  private record Question(Step step, List<RowsConfig> rows, AbortLimits limits) {}

  private record Answer(Question question, Instant askedAt, Duration took, List<Check> checks) {}

  private static final Logger LOG = LoggerFactory.getLogger(RowWatch.class);
  private static final Duration PERIOD = Duration.ofHours(1);

  /** The databases get nine times as long to rest as a comparison took. */
  private static final int CYCLE = 10;

  /** For all routes together, since each comparison may take an eighth of the heap. */
  private static final Semaphore TURNS = new Semaphore(2, true);

  private final Store store;
  private volatile @Nullable Question wanted;
  private volatile @Nullable Answer answer;
  private final Executor background;
  private volatile boolean busy;

  RowWatch(Store store, Executor background) {
    this.background = background;
    this.store = store;
  }

  /** The latest checks. Never waits. */
  List<Check> checks(RouteConfig route, Step step, Instant now) {
    AbortLimits limits = route.abort();
    if (limits.rowMismatch() == null) {
      wanted = null;
      return List.of();
    }
    Question question = new Question(step, route.rows(), limits);
    wanted = question;
    boolean idle = !busy;
    Answer last = answer;
    if (last == null || !last.question().equals(question)) {
      if (idle) {
        start(route, question, now);
      }
      return unknown(question, "The rows have not been compared yet.");
    }
    Instant due = last.askedAt().plus(last.took().multipliedBy(CYCLE));
    if (idle && !now.isBefore(due)) {
      start(route, question, now);
    }
    boolean stale = now.isAfter(due.plus(limits.window()).plus(limits.every()));
    return stale && last.checks().stream().noneMatch(check -> check.status() == Verdict.ABORT)
        ? unknown(
            question,
            "The rows were last compared "
                + Words.duration(Duration.between(last.askedAt(), now))
                + " ago.")
        : last.checks();
  }

  private void start(RouteConfig route, Question question, Instant now) {
    busy = true;
    background.execute(() -> answerInTurn(route, question, now));
  }

  private void answerInTurn(RouteConfig route, Question question, Instant now) {
    TURNS.acquireUninterruptibly();
    try {
      long started = System.nanoTime();
      List<Check> checks = compare(route, question, now);
      answer = new Answer(question, now, Duration.ofNanos(System.nanoTime() - started), checks);
    } finally {
      TURNS.release();
      busy = false;
    }
  }

  private List<Check> compare(RouteConfig route, Question question, Instant now) {
    Step step = question.step();
    Instant from =
        Collections.max(List.of(step.since(), now.minus(PERIOD).minus(question.limits().window())));
    Span span = new Span(from.toEpochMilli(), now.toEpochMilli(), now.toEpochMilli(), true);
    Stage stage =
        (what, part) -> {
          if (!question.equals(wanted)) {
            throw new CancellationException("the step has changed");
          }
        };
    try (RouteComparison comparison = new RouteComparison(store, route, span, false, stage)) {
      return comparison.rowChecks(step.side());
    } catch (RuntimeException e) {
      LOG.debug("Route {}: the rows were not compared", route.name(), e);
      return unknown(question, "The rows could not be compared: " + e.getMessage());
    }
  }

  private static List<Check> unknown(Question question, String why) {
    double limit = requireNonNull(question.limits().rowMismatch()).doubleValue();
    return List.of(
        new Check(
            "row_mismatch",
            question.step().side(),
            Verdict.INCONCLUSIVE,
            null,
            limit,
            Check.Unit.FRACTION,
            null,
            null,
            why));
  }
}
