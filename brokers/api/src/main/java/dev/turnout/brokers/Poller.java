package dev.turnout.brokers;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.common.Backoff;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Paces the polls of a broker that cannot push, with longer pauses while idle. For one thread. */
public final class Poller {
  private static final Duration LONGEST_REST = Duration.ofSeconds(1);

  /** Limits all idle routes together to about 400 polls a second. */
  private static final long TURN_NANOS = Duration.ofSeconds(1).toNanos() / 400;

  private static final AtomicInteger WAITING_ROUTES = new AtomicInteger();

  private final Backoff pauses =
      new Backoff(Duration.ofMillis(1), ChronoUnit.FOREVER.getDuration(), 0);
  private final long longestNanos;
  private final boolean route;
  private long nextPoll = System.nanoTime();

  private Poller(Duration longestPause, boolean route) {
    this.longestNanos = longestPause.toNanos();
    this.route = route;
  }

  /** To spare the server, it pauses for longer among many idle routes, and after a slow poll. */
  public static Poller forRoute(Duration longestPause) {
    return new Poller(longestPause, true);
  }

  public static Poller forWorker(Duration longestPause) {
    return new Poller(longestPause, false);
  }

  /** Implements {@link Intake#take}, keeping earlier claims alive while it waits. */
  public List<Claim> take(Intake intake, Duration wait, Supplier<List<? extends Claim>> claimNext) {
    Optional<List<Claim>> claims =
        await(
            wait,
            intake::keepAlive,
            () -> Optional.of(List.<Claim>copyOf(claimNext.get())).filter(some -> !some.isEmpty()));
    claims.ifPresent(some -> reset());
    return claims.orElse(List.of());
  }

  /** Polls until there is a result, the wait is over or the thread is interrupted. */
  public <T> Optional<T> await(Duration wait, Runnable meanwhile, Supplier<Optional<T>> poll) {
    long deadline = System.nanoTime() + wait.toNanos();
    int routes = route ? 1 : 0;
    do {
      meanwhile.run();
      long start = System.nanoTime();
      if (start - nextPoll >= 0) {
        Optional<T> found = poll.get();
        if (found.isPresent()) {
          return found;
        }
        pause(System.nanoTime() - start);
      }
      long now = System.nanoTime();
      if (now - deadline >= 0) {
        break;
      }
      WAITING_ROUTES.addAndGet(routes);
      LockSupport.parkNanos(Math.min(deadline - now, nextPoll - now));
      WAITING_ROUTES.addAndGet(-routes);
    } while (!Thread.currentThread().isInterrupted());
    return Optional.empty();
  }

  /** Delays the next poll, because the last one took this long and achieved nothing. */
  public void pause(long pollNanos) {
    long turn = route ? WAITING_ROUTES.get() * TURN_NANOS : 0;
    long rest = route ? Math.min(4 * pollNanos, LONGEST_REST.toNanos()) : 0;
    long pause = Math.min(pauses.nextNanos(), Math.max(longestNanos, turn));
    nextPoll = System.nanoTime() + Math.max(pause, rest);
  }

  public void reset() {
    pauses.reset();
  }

  /** Whether the last poll found nothing. */
  public boolean isIdle() {
    return pauses.hasFailed();
  }
}
