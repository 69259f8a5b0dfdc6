package dev.turnout.comparator.guard;

import dev.turnout.comparator.evidence.Bins;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.Span;
import dev.turnout.comparator.judge.TableChecks;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.comparator.tally.RouteComparison;
import dev.turnout.comparator.tally.Stage;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the slow checks in the background, so that they delay no other limit: rows, invariants, and
 * the pairs that the guard's sample left out.
 */
final class TableWatch {
  private record Question(
      Step step,
      Map<String, String> versions,
      List<RowsConfig> rows,
      AbortLimits limits,
      boolean pairs) {
    boolean hasTables() {
      return !rows.isEmpty() || !limits.invariants().isEmpty();
    }
  }

  private record Answer(
      Question question, Instant from, Instant askedAt, Duration took, List<Check> checks) {}

  private static final Logger LOG = LoggerFactory.getLogger(TableWatch.class);
  private static final Duration HOUR = Duration.ofHours(1);

  /**
   * Up to this many keys are looked up by index, so a quiet route's whole step is cheap to read.
   */
  private static final long MOST_MESSAGES = 50_000;

  private static final int MOST_HOURS = 7 * 24;

  /** The databases get nine times as long to rest as a comparison took. */
  private static final int CYCLE = 10;

  /** For all routes together, since each comparison may take an eighth of the heap. */
  private static final Semaphore TURNS = new Semaphore(2, true);

  private final Store store;
  private final Executor background;
  private volatile @Nullable Question wanted;
  private volatile @Nullable Answer answer;
  private volatile boolean busy;

  TableWatch(Store store, Executor background) {
    this.store = store;
    this.background = background;
  }

  /** The latest checks. Never waits. */
  List<Check> checks(RouteEvidence evidence, Step step, Map<String, String> versions, Instant now) {
    RouteConfig route = evidence.route();
    AbortLimits limits = route.abort();
    Question question =
        new Question(step, versions, route.rows(), limits, arePairsSampled(evidence));
    if (!question.hasTables() && !question.pairs()) {
      wanted = null;
      return List.of();
    }
    wanted = question;
    Answer last = current();
    if (!busy && (last == null || !now.isBefore(due(last)))) {
      Instant from = start(evidence, step, last, now);
      busy = true;
      background.execute(() -> answerInTurn(route, question, from));
      last = current();
    }
    if (last == null) {
      return unknown(question, "The tables have not been read yet.");
    }
    boolean stale = now.isAfter(due(last).plus(limits.window()).plus(limits.every()));
    return stale && last.checks().stream().noneMatch(check -> check.status() == Verdict.ABORT)
        ? unknown(question, age(last, now))
        : last.checks();
  }

  private static boolean arePairsSampled(RouteEvidence evidence) {
    Bins bins = evidence.tally().bins();
    return evidence.count(Side.SHADOW, own -> own.reports) > 0
        && bins.track(lane -> lane.side() == Side.SHADOW).whole().total(Event.SAMPLING) > 0;
  }

  /** A plan climbs only just after a reading, however long the rest that follows. */
  Optional<String> doubt(RouteConfig route, Instant now) {
    Answer last = current();
    boolean fresh =
        last != null
            && !now.isAfter(
                last.askedAt().plus(last.took()).plus(route.abort().every().multipliedBy(2)));
    Question question = wanted;
    if (fresh || question == null) {
      return Optional.empty();
    }
    return Optional.of(
        question.hasTables() && last != null
            ? age(last, now)
            : "The newest messages have not been compared in full yet.");
  }

  private static String age(Answer last, Instant now) {
    return "The tables were last read "
        + Words.duration(Duration.between(last.askedAt(), now))
        + " ago.";
  }

  private @Nullable Answer current() {
    Answer last = answer;
    return last != null && last.question().equals(wanted) ? last : null;
  }

  private static Instant due(Answer last) {
    return last.askedAt().plus(last.took().multipliedBy(CYCLE));
  }

  /** The last hour and window, and as much more of the step as is cheap. */
  private static Instant start(
      RouteEvidence evidence, Step step, @Nullable Answer last, Instant now) {
    Instant from = now.minus(HOUR).minus(evidence.route().abort().window());
    for (int hours = 0; hours < MOST_HOURS && from.isAfter(step.since()); hours++) {
      long earlier = from.minus(HOUR).toEpochMilli();
      if (Stream.of(Side.LEGACY, Side.CANDIDATE)
              .mapToLong(
                  side -> evidence.activity().of(side).sends.between(earlier, now.toEpochMilli()))
              .sum()
          > MOST_MESSAGES) {
        break;
      }
      from = from.minus(HOUR);
    }
    // An invariant's violation is tied to work that must stay in sight for as long as in a report.
    if (last != null
        && last.checks().stream()
            .anyMatch(
                check -> check.name().startsWith("invariant:") && check.status() != Verdict.PASS)) {
      from =
          Collections.min(
              List.of(from, Collections.max(List.of(last.from(), now.minus(Duration.ofDays(1))))));
    }
    return Collections.max(List.of(step.since(), from));
  }

  private void answerInTurn(RouteConfig route, Question question, Instant from) {
    TURNS.acquireUninterruptibly();
    try {
      Instant now = store.clock().instant();
      long started = System.nanoTime();
      List<Check> checks = compare(route, question, from, now.toEpochMilli());
      answer =
          new Answer(question, from, now, Duration.ofNanos(System.nanoTime() - started), checks);
    } finally {
      TURNS.release();
      busy = false;
    }
  }

  private List<Check> compare(RouteConfig route, Question question, Instant from, long now) {
    Stage stage =
        (what, part) -> {
          if (!question.equals(wanted)) {
            throw new CancellationException("the step has changed");
          }
        };
    try (RouteComparison comparison =
        new RouteComparison(
            store, route, new Span(from.toEpochMilli(), now, now, true), false, stage)) {
      return comparison.slowChecks(question.step().side(), question.pairs());
    } catch (RuntimeException e) {
      LOG.debug("Route {}: the tables were not read", route.name(), e);
      return question.hasTables()
          ? unknown(question, "The tables could not be read: " + e.getMessage())
          : List.of(Check.unread("evidence", "The pairs could not be compared: " + e.getMessage()));
    }
  }

  /** The sample's own verdict stands meanwhile. */
  private static List<Check> unknown(Question question, String why) {
    if (!question.hasTables()) {
      return List.of();
    }
    return List.of(
        question.rows().isEmpty()
            ? Check.unread("invariant", why)
            : TableChecks.unread(why, question.step().side(), question.limits()));
  }
}
