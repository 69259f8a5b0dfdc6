package dev.turnout.bench.verdicts;

import dev.turnout.messages.Side;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One side's queue and dead letters, as the router's probes see them. */
final class SimulatedQueues {
  private final Side side;
  private final boolean countsDeadLetters;
  private final List<Work> waiting = new ArrayList<>();
  private final TimedQueue<Work> dying = new TimedQueue<>();
  private boolean attended = true;
  private @Nullable Instant readAt;

  SimulatedQueues(Side side, boolean countsDeadLetters) {
    this.side = side;
    this.countsDeadLetters = countsDeadLetters;
  }

  void add(Work work) {
    waiting.add(work);
    attended = work.queued != Work.NEVER;
    if (work.deadLettered && countsDeadLetters) {
      dying.add(work.endedAt(), work);
    }
  }

  /** Adds this moment's readings, and returns the dead letters that arrived since the last. */
  List<Work> read(long now, List<SideReading> readings) {
    Instant at = Instant.ofEpochMilli(now);
    waiting.removeIf(work -> work.startedAt() <= now);
    Duration age = Duration.ofMillis(waiting.isEmpty() ? 0 : now - waiting.get(0).order.routedAt());
    readings.add(
        new SideReading(
            side, SideReading.Subject.QUEUE, at, (long) waiting.size(), age, null, null, attended));
    List<Work> dead = dying.takeDue(now);
    if (countsDeadLetters) {
      readings.add(
          new SideReading(
              side, SideReading.Subject.DLQ, at, (long) dead.size(), null, readAt, null));
    }
    readAt = at;
    return dead;
  }
}
