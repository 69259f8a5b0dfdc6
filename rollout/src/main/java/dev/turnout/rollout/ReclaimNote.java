package dev.turnout.rollout;

import dev.turnout.brokers.Stopwatch;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stores a reclaim's progress for {@code status}. A separate task, as a pass can take hours. */
final class ReclaimNote implements Duty {
  private static final Duration EVERY = Duration.ofMillis(200);

  private final Pilot pilot;
  private final Recovery recovery;
  private final Notebook notebook;
  private final Stopwatch sinceRun = new Stopwatch();
  private Status.@Nullable Reclaim noted;

  ReclaimNote(Pilot pilot, Recovery recovery, Notebook notebook) {
    this.pilot = pilot;
    this.recovery = recovery;
    this.notebook = notebook;
  }

  @Override
  public boolean isDue() {
    return !Objects.equals(progress(), noted) && !sinceRun.isUnder(EVERY);
  }

  @Override
  public void run() {
    sinceRun.start();
    Status.Reclaim progress = progress();
    if (progress != null) {
      notebook.reclaiming(pilot.name(), progress);
    }
    noted = progress;
  }

  private Status.@Nullable Reclaim progress() {
    return pilot.leads() ? recovery.progress() : null;
  }
}
