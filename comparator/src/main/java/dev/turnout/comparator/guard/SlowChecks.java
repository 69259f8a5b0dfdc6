package dev.turnout.comparator.guard;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.common.BackgroundTask;
import dev.turnout.common.LoggedRoute;
import dev.turnout.comparator.evidence.EvidenceSpan;
import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.SlowFindings;
import dev.turnout.comparator.judge.equivalence.TableChecks;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.comparator.tally.HeapWatchdog;
import dev.turnout.comparator.tally.RouteComparison;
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
 * Runs the slow checks in the background, so that they delay no other check: rows, capture,
 * invariants, and the pairs that the guard's sample left out.
 */
final class SlowChecks {
  private record Question(
      Step step,
      Map<String, String> versions,
      List<RowsConfig> rows,
      @Nullable CaptureConfig capture,
      AbortLimits limits,
      boolean pairs) {
    boolean hasTables() {
      return !rows.isEmpty() || capture != null || !limits.invariants().isEmpty();
    }

    String subject() {
      return hasTables() ? "The tables" : "The pairs that the guard's sample leaves out";
    }
  }

  private record Answer(
      Question question, Instant from, Instant askedAt, Duration took, SlowFindings findings) {}

  private static final Logger LOG = LoggerFactory.getLogger(SlowChecks.class);
  private static final Duration HOUR = Duration.ofHours(1);

  /** Up to this many keys are looked up by index, so a quiet route's step is cheap to read. */
  private static final long MOST_MESSAGES = 50_000;

  private static final int MOST_HOURS = 7 * 24;

  /** A comparison runs for at most a tenth of the time, to limit the load on the databases. */
  private static final int CYCLE = 10;

  /** Limits comparisons across all routes, since each may take an eighth of the heap. */
  private static final Semaphore TURNS = new Semaphore(2, true);

  private final Store store;
  private final BackgroundTask comparing;
  private volatile @Nullable Question wanted;
  private volatile @Nullable Answer answer;

  SlowChecks(Store store, Executor background) {
    this.store = store;
    comparing = new BackgroundTask("background comparison", background, TURNS);
  }

  /** Returns the latest findings without waiting, and starts a new comparison if one is due. */
  SlowFindings latest(
      RouteEvidence evidence, Step step, Map<String, String> versions, Instant now) {
    RouteConfig route = evidence.route();
    AbortLimits limits = route.abort();
    Question question =
        new Question(
            step, versions, route.rows(), route.capture(), limits, arePairsSampled(evidence));
    if (!question.hasTables() && !question.pairs()) {
      wanted = null;
      return SlowFindings.of(List.of());
    }
    wanted = question;
    Answer last = current();
    if (comparing.isIdle() && (last == null || !now.isBefore(due(last)))) {
      Instant from = start(evidence, step, last, now);
      comparing.start(() -> findAnswer(route, question, from));
      last = current();
    }
    if (last == null) {
      return unknown(question, question.subject() + " have not been read yet.");
    }
    boolean stale = now.isAfter(due(last).plus(limits.window()).plus(limits.every()));
    return stale && !last.findings().aborts() ? unknown(question, age(last, now)) : last.findings();
  }

  private static boolean arePairsSampled(RouteEvidence evidence) {
    Bin shadow = evidence.tally().bins().sequence(slice -> slice.side() == Side.SHADOW).whole();
    return shadow.total(BinCounter.PAIRS) > 0 && shadow.total(BinCounter.SAMPLING) > 0;
  }

  /** Present when the findings are old, so that a plan advances only just after a comparison. */
  Optional<String> doubt(RouteConfig route, Instant now) {
    return Optional.ofNullable(current())
        .filter(
            last ->
                now.isAfter(
                    last.askedAt().plus(last.took()).plus(route.abort().every().multipliedBy(2))))
        .map(last -> age(last, now));
  }

  private static String age(Answer last, Instant now) {
    return "%s were last read %s ago."
        .formatted(
            last.question().subject(), ReportText.duration(Duration.between(last.askedAt(), now)));
  }

  private @Nullable Answer current() {
    Answer last = answer;
    return last != null && last.question().equals(wanted) ? last : null;
  }

  private static Instant due(Answer last) {
    return last.askedAt().plus(last.took().multipliedBy(CYCLE));
  }

  /** Where a comparison starts: an hour and a window ago, or earlier while that stays cheap. */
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
    // While an invariant is violated, keep reading the work behind it for a day, as a report does.
    if (last != null
        && last.findings().tables().stream()
            .anyMatch(
                check -> check.name().startsWith("invariant:") && check.status() != Verdict.PASS)) {
      from =
          Collections.min(
              List.of(from, Collections.max(List.of(last.from(), now.minus(Duration.ofDays(1))))));
    }
    return Collections.max(List.of(step.since(), from));
  }

  private void findAnswer(RouteConfig route, Question question, Instant from) {
    Instant now = store.clock().instant();
    long started = System.nanoTime();
    SlowFindings found = compare(route, question, from, now.toEpochMilli());
    Answer last = answer;
    if (last != null && last.question().equals(question)) {
      found = found.after(last.findings());
    }
    answer = new Answer(question, from, now, Duration.ofNanos(System.nanoTime() - started), found);
  }

  private SlowFindings compare(RouteConfig route, Question question, Instant from, long now) {
    ComparisonProgress headroom = new HeapWatchdog();
    ComparisonProgress progress =
        (what, part) -> {
          headroom.reached(what, part);
          if (!question.equals(wanted)) {
            throw new CancellationException("the step has changed");
          }
        };
    try (RouteComparison comparison =
        new RouteComparison(
            store, route, new EvidenceSpan(from.toEpochMilli(), now, now, true), false, progress)) {
      return comparison.slowFindings(question.step().side(), question.pairs());
    } catch (HeapWatchdog.LowHeapException | OutOfMemoryError e) {
      return unknown(question, HeapWatchdog.LOW_HEAP);
    } catch (RuntimeException | StackOverflowError e) {
      LOG.debug("Route {}: the background comparison failed", new LoggedRoute(route.name()), e);
      return unknown(question, question.subject() + " could not be read: " + e.getMessage());
    }
  }

  private static SlowFindings unknown(Question question, String why) {
    return SlowFindings.of(
        List.of(
            question.rows().isEmpty()
                ? Check.unread(
                    question.capture() != null
                        ? "capture"
                        : question.hasTables() ? "invariant" : "evidence",
                    why)
                : TableChecks.unread(why, question.step().side(), question.limits())));
  }
}
