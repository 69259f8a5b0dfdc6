package dev.turnout.router;

import dev.turnout.brokers.SendResult;
import java.util.Collections;
import java.util.List;

/** Stores the copies of a route that has no shadow queue. Only retention limits its size. */
record InertTable(Records records) implements ShadowLane.Target {
  @Override
  public long room() {
    return Long.MAX_VALUE;
  }

  @Override
  public List<SendResult> deliver(List<Copy> copies) {
    records.store(copies);
    return Collections.nCopies(copies.size(), SendResult.CONFIRMED);
  }

  @Override
  public void close() {}
}
