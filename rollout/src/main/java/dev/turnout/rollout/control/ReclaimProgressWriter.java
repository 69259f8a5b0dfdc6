package dev.turnout.rollout.control;

import dev.turnout.common.Stopwatch;
import dev.turnout.rollout.commands.Status;
import dev.turnout.rollout.state.RolloutRepository;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stores a reclaim's progress for {@code status}. A separate task, as a pass can take hours. */
public final class ReclaimProgressWriter implements RouteTask {
  private static final Duration EVERY = Duration.ofMillis(200);

  private final RouteController controller;
  private final Reclaimer reclaimer;
  private final RolloutRepository repository;
  private final Stopwatch sinceRun = new Stopwatch();
  private Status.@Nullable Reclaim noted;

  public ReclaimProgressWriter(
      RouteController controller, Reclaimer reclaimer, RolloutRepository repository) {
    this.controller = controller;
    this.reclaimer = reclaimer;
    this.repository = repository;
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
      repository.saveReclaim(controller.name(), progress);
    }
    noted = progress;
  }

  private Status.@Nullable Reclaim progress() {
    return controller.holdsLease() ? reclaimer.progress() : null;
  }
}
