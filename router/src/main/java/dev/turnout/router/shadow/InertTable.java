package dev.turnout.router.shadow;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.router.RouteRecorder;
import java.util.Collections;
import java.util.List;

/** Stores the copies of a route that has no shadow queue. Only retention limits its size. */
public record InertTable(RouteRecorder recorder) implements ShadowLane.Target {
  @Override
  public long room() {
    return Long.MAX_VALUE;
  }

  @Override
  public List<SendResult> deliver(List<ShadowCopy> copies) {
    recorder.store(copies);
    return Collections.nCopies(copies.size(), SendResult.CONFIRMED);
  }

  @Override
  public void close() {}
}
