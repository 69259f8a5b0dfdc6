package dev.turnout.router;

import dev.turnout.brokers.Heap;
import dev.turnout.brokers.SendResult;
import dev.turnout.messages.Routed;
import dev.turnout.messages.Side;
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
final class ShadowLane implements Runnable {
  static final int CAPACITY_BYTES = 48 << 20;
  private static final int MOST_PER_SEND = 10_000;

  /** Where copies go. Only the lane's thread calls it. */
  interface Target extends AutoCloseable {
    /** Starts any setup that would otherwise delay the first copies. It does not block. */
    default void prepare() {}

    /** How many more copies it may be given now. */
    long room();

    List<SendResult> deliver(List<Copy> copies);

    @Override
    void close();
  }

  private final Target target;
  private final Breaker breaker;
  private final Tally tally;
  private final Deque<Copy> waiting = new ArrayDeque<>();
  private final UnrecordedSends unrecorded = new UnrecordedSends();
  private long heldBytes;
  private boolean finishing;

  ShadowLane(Target target, Breaker breaker, Tally tally) {
    this.breaker = breaker;
    this.target = target;
    this.tally = tally;
  }

  UnrecordedSends unrecorded() {
    return unrecorded;
  }

  void offer(List<Copy> copies) {
    if (copies.isEmpty()) {
      return;
    }
    int left = 0;
    synchronized (this) {
      for (Copy copy : copies) {
        if (heldBytes >= Heap.bound(CAPACITY_BYTES)) {
          left++;
        } else {
          heldBytes += copy.message().sizeBytes();
          waiting.add(copy);
        }
      }
      notifyAll();
    }
    tally.skipped(Skip.LANE_FULL, left);
  }

  /** Makes {@link #run} end once the buffer is empty. */
  synchronized void finish() {
    finishing = true;
    notifyAll();
  }

  /** Drops the copies that are still waiting, and counts them as skipped. */
  synchronized void abandon() {
    tally.skipped(Skip.STOPPED, waiting.size());
    waiting.clear();
  }

  @Override
  public void run() {
    try (target) {
      target.prepare();
      for (List<Copy> copies = next(); !copies.isEmpty(); copies = next()) {
        int admitted = breaker.admit(copies.size());
        deliver(copies.subList(0, admitted));
        // If the probe closed the breaker, the other copies can be sent too.
        List<Copy> rest = copies.subList(admitted, copies.size());
        if (breaker.isClosed()) {
          deliver(rest);
        } else {
          tally.skipped(Skip.SHADOW_FAILED, rest.size());
        }
        release(copies);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized List<Copy> next() throws InterruptedException {
    while (waiting.isEmpty() && !finishing) {
      wait();
    }
    List<Copy> copies = new ArrayList<>();
    while (!waiting.isEmpty() && copies.size() < MOST_PER_SEND) {
      copies.add(waiting.remove());
    }
    return copies;
  }

  private synchronized void release(List<Copy> copies) {
    for (Copy copy : copies) {
      heldBytes -= copy.message().sizeBytes();
    }
  }

  private void deliver(List<Copy> offered) {
    if (offered.isEmpty()) {
      return;
    }
    List<Copy> copies = offered;
    Instant time = tally.now();
    unrecorded.begin(this, time);
    List<SendResult> results;
    try {
      copies = offered.subList(0, (int) Math.min(offered.size(), target.room()));
      tally.skipped(Skip.SHADOW_DEEP, offered.size() - copies.size());
      results = copies.isEmpty() ? List.of() : target.deliver(copies);
    } catch (RuntimeException e) {
      results =
          Collections.nCopies(
              copies.size(), new SendResult.Unknown(String.valueOf(e.getMessage())));
    }
    breaker.record(results);
    List<Routed> entries = new ArrayList<>(copies.size());
    String failure = null;
    for (int i = 0; i < copies.size(); i++) {
      Routed original = copies.get(i).original();
      if (results.get(i) instanceof SendResult.Confirmed confirmed) {
        entries.add(
            new Routed(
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
      tally.routed(time, entries);
    }
    unrecorded.end(this);
    if (failure != null) {
      tally.failedSends(Side.SHADOW, copies.size() - entries.size(), failure);
      tally.skipped(Skip.SHADOW_FAILED, copies.size() - entries.size());
    }
  }
}
