package dev.turnout.shadowwriter.outcomes;

import dev.turnout.brokers.QueueRef;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.tables.SideReading;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stores when outcomes show a "live run": a worker with real effects running a shadow copy. */
public final class LiveRunRecorder {
  private static final long MINUTE_MILLIS = 60_000;

  private final Store store;
  private final String route;
  private final Side side;
  private final String source;
  private final @Nullable String shadow;
  private final Map<Long, Long> lastOfEachMinute = new HashMap<>();

  /** {@code side} is the one whose outcomes the source is meant to hold. */
  public LiveRunRecorder(Store store, RouteConfig route, Side side, String source) {
    this.store = store;
    this.route = route.name();
    this.side = side;
    this.source = source;
    QueueRef queue = route.topology().shadow();
    shadow = queue == null ? null : nameInHooks(queue);
  }

  /** The queue's name as outcome hooks write it. On SQS the configuration may give a URL. */
  public static String nameInHooks(QueueRef queue) {
    return queue.name().replaceFirst("^https?://.*/", "");
  }

  void note(@Nullable String liveQueue, long time) {
    if (liveQueue != null && (side == Side.SHADOW || liveQueue.equals(shadow))) {
      add(time);
    }
  }

  public void add(long time) {
    lastOfEachMinute.merge(time / MINUTE_MILLIS, time, Math::max);
  }

  public void store() {
    if (!lastOfEachMinute.isEmpty()) {
      store.readings().add(route, lastOfEachMinute.values().stream().map(this::reading).toList());
      lastOfEachMinute.clear();
    }
  }

  private SideReading reading(long time) {
    return new SideReading(
        Side.SHADOW,
        SideReading.Subject.LIVE_RUN,
        Instant.ofEpochMilli(time),
        1L,
        null,
        null,
        source);
  }
}
