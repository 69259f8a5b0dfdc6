package dev.turnout.app.cli;

import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.tally.ComparisonProgress;
import java.io.PrintWriter;
import java.time.Duration;

/** Prints the progress of slow work to standard error every two seconds. Quick work is silent. */
public final class ProgressLines implements ComparisonProgress {
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final PrintWriter err;
  private final Stopwatch sinceLast = Stopwatch.started();

  public ProgressLines(PrintWriter err) {
    this.err = err;
  }

  @Override
  public void reached(String what, double part) {
    if (sinceLast.lap(PAUSE)) {
      err.println(Terminal.text(what) + (part > 0 ? ", " + (int) (100 * part) + "%" : ""));
    }
  }
}
