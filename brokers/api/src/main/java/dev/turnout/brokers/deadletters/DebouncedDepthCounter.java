package dev.turnout.brokers.deadletters;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.QueueState;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts new dead letters as rises in a queue's depth, for brokers that keep no count. The depth
 * can dip and recover, because somebody is listing the letters or the broker's counters lag. A
 * recovery would count as arrivals, so a lower depth is accepted only once it has lasted.
 *
 * <p>Letters that Turnout removed are added to the depth, so that they hide no arrival. While it is
 * at work no fall is accepted, and what arrived meanwhile is counted afterwards.
 *
 * <p>The cursor holds the accepted depth and, while a lower one is settling, when it fell.
 *
 * @param settling how long the broker's counters can lag
 */
public record DebouncedDepthCounter(
    Duration settling, Clock clock, Supplier<Reading> read, Supplier<OwnWork> work)
    implements DeadLetterCounter {
  /**
   * @param hidden letters that the depth leaves out for now
   * @param mayRecover whether a dip may be a reader's doing, so that it is never accepted
   * @param doubt as in {@link Arrivals}
   */
  public record Reading(long depth, long hidden, boolean mayRecover, @Nullable String doubt) {}

  public DebouncedDepthCounter(Duration settling, Clock clock, Supplier<Reading> read) {
    this(settling, clock, read, () -> OwnWork.NONE);
  }

  /** For a broker whose counters lag. */
  public DebouncedDepthCounter(Supplier<QueueState> probe, Duration settling, Clock clock) {
    this(settling, clock, () -> reading(probe.get(), true));
  }

  /** For a broker whose counters are exact, so that a lower depth is accepted at once. */
  public static DeadLetterCounter exact(Supplier<QueueState> probe) {
    return new DebouncedDepthCounter(
        Duration.ZERO, Clock.systemUTC(), () -> reading(probe.get(), false));
  }

  private static Reading reading(QueueState state, boolean lags) {
    Long total = state.total();
    if (total == null) {
      throw new BrokerException("The broker did not give the dead-letter queue's depth.");
    }
    long held = requireNonNullElse(state.inFlight(), 0L);
    boolean consumed = held > 0 || requireNonNullElse(state.consumers(), 0) > 0;
    String doubt = consumed ? "a consumer reads the queue, so its depth can hide arrivals" : null;
    // Lagging counters can show one letter as both ready and held, so held ones are left out.
    return lags
        ? new Reading(total - held, held, consumed, doubt)
        : new Reading(total, 0, false, doubt);
  }

  @Override
  public DeadLetterCounter besides(Supplier<OwnWork> own) {
    return new DebouncedDepthCounter(settling, clock, read, own);
  }

  @Override
  public Arrivals since(@Nullable String cursor) {
    OwnWork own = work.get();
    Reading now = read.get();
    // A depth that still includes removed letters would make arrivals of them.
    boolean removalsShow = own.sinceRemoval().compareTo(settling) >= 0;
    long depth = now.depth() + (removalsShow ? own.removed() : 0);
    String[] parts = (cursor == null ? Long.toString(depth + now.hidden()) : cursor).split("@");
    long accepted = Long.parseLong(parts[0]);
    boolean returning =
        own.idle().compareTo(settling) < 0 && (depth < accepted || now.mayRecover());
    if (own.open() || !removalsShow || returning || work.get().passes() != own.passes()) {
      if (depth <= accepted) {
        // A gap in the readings, so that the next good one dates its arrivals no closer than it
        // can.
        throw new BrokerException(PENDING);
      }
      return new Arrivals(depth - accepted, PENDING, List.of(), Long.toString(depth));
    }
    if (depth >= accepted || now.mayRecover()) {
      long next = now.mayRecover() ? Math.max(depth, accepted) : depth;
      return new Arrivals(
          Math.max(0, depth - accepted), now.doubt(), List.of(), Long.toString(next));
    }
    long fellAt = parts.length > 1 ? Long.parseLong(parts[1]) : clock.millis();
    boolean settled = clock.millis() - fellAt >= settling.toMillis();
    return new Arrivals(
        0,
        "the queue's depth has fallen, which can hide arrivals",
        List.of(),
        settled ? Long.toString(depth) : accepted + "@" + fellAt);
  }
}
