package dev.turnout.worker.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Waits;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The clock stands still, so a conflict is never forgotten. */
class TurnTakingTest {
  @Test
  void afterAConflictTheNextRewindRunsBesideTheLastOnesJob() throws Exception {
    TurnTaking turns = new TurnTaking(true, 4, () -> 0);
    conflict(turns);

    TurnTaking.Turn first = turns.await();
    FutureTask<TurnTaking.Turn> second = waiting(turns);
    first.rewound().run();

    assertThat(second).succeedsWithin(Waits.LIMIT);
  }

  @Test
  void afterAFurtherConflictWholeAttemptsTakeTurns() throws Exception {
    TurnTaking turns = new TurnTaking(true, 4, () -> 0);
    conflict(turns);
    conflict(turns);

    assertThatAttemptsAreAlone(turns);
  }

  @Test
  void aShadowThatMayNotWaitForLocksNeverRunsBesideAnotherAfterAConflict() throws Exception {
    TurnTaking turns = new TurnTaking(false, 4, () -> 0);
    conflict(turns);

    assertThatAttemptsAreAlone(turns);
  }

  @Test
  void attemptsThatConflictedTogetherCountAsOneConflict() throws Exception {
    TurnTaking turns = new TurnTaking(true, 4, () -> 0);
    TurnTaking.Turn together = turns.await();
    conflict(turns);
    together.conflicted().run();
    together.released().run();

    turns.await().rewound().run();
    assertThat(started(new FutureTask<>(turns::await))).succeedsWithin(Waits.LIMIT);
  }

  @Test
  void anInterruptedWaitKeepsNoTurn() throws Exception {
    TurnTaking turns = new TurnTaking(true, 4, () -> 0);
    conflict(turns);
    TurnTaking.Turn first = turns.await();
    FutureTask<TurnTaking.Turn> second = waiting(turns);
    second.cancel(true);
    first.conflicted().run();
    first.released().run();

    assertThat(started(new FutureTask<>(turns::await))).succeedsWithin(Waits.LIMIT);
  }

  private static void assertThatAttemptsAreAlone(TurnTaking turns) throws InterruptedException {
    TurnTaking.Turn first = turns.await();
    first.rewound().run();
    FutureTask<TurnTaking.Turn> second = waiting(turns);
    first.released().run();

    assertThat(second).succeedsWithin(Waits.LIMIT);
  }

  private static void conflict(TurnTaking turns) throws InterruptedException {
    TurnTaking.Turn turn = turns.await();
    turn.conflicted().run();
    turn.released().run();
  }

  private static FutureTask<TurnTaking.Turn> waiting(TurnTaking turns) {
    FutureTask<TurnTaking.Turn> task = new FutureTask<>(turns::await);
    Thread thread = new Thread(task);
    thread.start();
    Waits.forThat("it waits for its turn").until(() -> thread.getState() == Thread.State.WAITING);
    return task;
  }

  private static <T> FutureTask<T> started(FutureTask<T> task) {
    new Thread(task).start();
    return task;
  }
}
