package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Turnout;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;

/** The consumers' reports: a success for each message that they got. One thread at a time. */
final class Outcomes {
  /**
   * For a route whose guard judges at once, and passes on a few outcomes. No jump of the clock is
   * long enough to make the others overdue, and the dead letters that a replay needs abort nothing.
   */
  static final String QUICK_GUARD =
      "abort: {error_rate: 50%, dlq_arrivals: 100000, every: 500ms, maturity: 4d}";

  /** What that limit needs. */
  static final int TO_PASS = 6;

  private final RouteHistory history;
  private int read;

  Outcomes(RouteHistory history) {
    this.history = history;
  }

  /** Reports on what these sides got since the last call, and says whether all was stored. */
  boolean reportNew(Turnout turnout, Set<Side> sides) {
    List<HistoryEvent.Received> fresh = history.received().skip(read).toList();
    read += fresh.size();
    boolean stored = true;
    for (Side side : sides) {
      List<TestMessage> samples =
          fresh.stream()
              .filter(received -> received.side() == side)
              .flatMap(received -> history.original(received.body()).stream())
              .map(HistoryEvent.Published::sample)
              .toList();
      stored &= samples.isEmpty() || report(turnout, side, samples);
    }
    return stored;
  }

  /** Whether they were stored. Any thread may call it. */
  boolean report(Turnout turnout, Side side, List<TestMessage> samples) {
    history.add(new HistoryEvent.Reported(side, samples.size()));
    try {
      return turnout.report(history.terms.salt(), side.label(), "success", samples).statusCode()
          == 200;
    } catch (CompletionException notListening) {
      return false;
    }
  }
}
