package dev.turnout.router.shadow;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.HeapBudget;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.router.DestinationBreaker;
import dev.turnout.router.RouteCounters;
import dev.turnout.router.RouteRecorder;
import dev.turnout.router.UnrecordedSends;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/**
 * Carries copies to the shadow on its own thread. The live path only ever adds to a bounded buffer;
 * what does not fit, or is not confirmed, is skipped and counted.
 */
public final class ShadowLane implements Runnable {
  static final int CAPACITY_BYTES = 48 << 20;
  private static final int MOST_PER_SEND = 10_000;

  /** Where copies go. Only the lane's thread calls it. */
  interface Target extends AutoCloseable {
    /** Starts any setup that would otherwise delay the first copies. It does not block. */
    default void prepare() {}

    /** How many more copies it may be given now. */
    long room();

    List<SendResult> deliver(List<ShadowCopy> copies);

    @Override
    void close();
  }

  private final Target target;
  private final DestinationBreaker breaker;
  private final RouteCounters counters;
  private final RouteRecorder recorder;
  private final Deque<ShadowCopy> waiting = new ArrayDeque<>();
  private final UnrecordedSends unrecorded = new UnrecordedSends();
  private long heldBytes;
  private int withheld;
  private boolean finishing;

  public ShadowLane(
      Target target, DestinationBreaker breaker, RouteCounters counters, RouteRecorder recorder) {
    this.recorder = recorder;
    this.breaker = breaker;
    this.target = target;
    this.counters = counters;
  }

  public UnrecordedSends unrecorded() {
    return unrecorded;
  }

  public void offer(List<ShadowCopy> copies) {
    if (copies.isEmpty()) {
      return;
    }
    int left = 0;
    synchronized (this) {
      for (ShadowCopy copy : copies) {
        if (heldBytes >= HeapBudget.bound(CAPACITY_BYTES)) {
          left++;
        } else {
          heldBytes += copy.message().sizeBytes();
          if (recorder.withholds(copy, () -> admit(copy))) {
            withheld++;
          } else {
            waiting.add(copy);
          }
        }
      }
      notifyAll();
    }
    counters.skipped(SkipCause.LANE_FULL, left);
  }

  private synchronized void admit(ShadowCopy copy) {
    if (withheld > 0) {
      withheld--;
      waiting.add(copy);
      notifyAll();
    }
  }

  /** Makes {@link #run} end once the buffer is empty. */
  public synchronized void finish() {
    finishing = true;
    notifyAll();
  }

  /** Drops the copies that are still waiting, and counts them as skipped. */
  public synchronized void abandon() {
    counters.skipped(SkipCause.STOPPED, waiting.size() + withheld);
    waiting.clear();
    withheld = 0;
  }

  @Override
  public void run() {
    try (target) {
      target.prepare();
      for (List<ShadowCopy> copies = next(); !copies.isEmpty(); copies = next()) {
        int admitted = breaker.admit(copies.size());
        deliver(copies.subList(0, admitted));
        // If the probe closed the breaker, the other copies can be sent too.
        List<ShadowCopy> rest = copies.subList(admitted, copies.size());
        if (breaker.isClosed()) {
          deliver(rest);
        } else {
          counters.skipped(SkipCause.SHADOW_FAILED, rest.size());
        }
        release(copies);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized List<ShadowCopy> next() throws InterruptedException {
    while (waiting.isEmpty() && !finishing) {
      wait();
    }
    List<ShadowCopy> copies = new ArrayList<>();
    while (!waiting.isEmpty() && copies.size() < MOST_PER_SEND) {
      copies.add(waiting.remove());
    }
    return copies;
  }

  private synchronized void release(List<ShadowCopy> copies) {
    for (ShadowCopy copy : copies) {
      heldBytes -= copy.message().sizeBytes();
    }
  }

  private void deliver(List<ShadowCopy> offered) {
    if (offered.isEmpty()) {
      return;
    }
    List<ShadowCopy> copies = offered;
    Instant time = counters.now();
    unrecorded.begin(this, time);
    List<SendResult> results;
    try {
      copies = offered.subList(0, (int) Math.min(offered.size(), target.room()));
      counters.skipped(SkipCause.SHADOW_DEEP, offered.size() - copies.size());
      results = copies.isEmpty() ? List.of() : target.deliver(copies);
    } catch (RuntimeException e) {
      results =
          Collections.nCopies(
              copies.size(), new SendResult.Unknown(String.valueOf(e.getMessage())));
    }
    breaker.record(results);
    List<RoutedMessage> entries = new ArrayList<>(copies.size());
    String failure = null;
    for (int i = 0; i < copies.size(); i++) {
      RoutedMessage original = copies.get(i).original();
      if (results.get(i) instanceof SendResult.Confirmed confirmed) {
        entries.add(
            new RoutedMessage(
                original.job(),
                Side.SHADOW,
                original.reason(),
                confirmed.destinationId(),
                original.destinationId(),
                original.side() == Side.CANDIDATE));
      } else {
        failure = SendResult.reasonOf(results.get(i));
      }
    }
    if (!entries.isEmpty()) {
      counters.routed(time, entries);
    }
    unrecorded.end(this);
    if (failure != null) {
      counters.failedSends(Side.SHADOW, copies.size() - entries.size(), failure);
      counters.skipped(SkipCause.SHADOW_FAILED, copies.size() - entries.size());
    }
  }
}
