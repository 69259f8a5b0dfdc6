package dev.turnout.router.shadow;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.config.RouteConfig;
import dev.turnout.router.QueueInspection;
import dev.turnout.router.RouteRecorder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A shadow queue, kept below its depth limit so that an unread one cannot fill the broker. */
public final class ShadowQueue implements ShadowLane.Target {

  private final Broker broker;
  private final QueueRef queue;
  private final Supplier<RouteConfig> route;
  private final QueueInspection inspection;
  private final RouteRecorder recorder;
  private final ShadowDepth depth;
  private @Nullable Sink sink;

  public ShadowQueue(
      Broker broker,
      QueueRef queue,
      Supplier<RouteConfig> route,
      QueueInspection inspection,
      RouteRecorder recorder) {
    this.broker = broker;
    this.queue = queue;
    this.route = route;
    this.inspection = inspection;
    this.recorder = recorder;
    depth = new ShadowDepth(broker, queue);
  }

  @Override
  public void prepare() {
    if (!route.get().split().mirror().isNone()) {
      depth.ask();
    }
  }

  @Override
  public long room() {
    String fault = inspection.unusable(queue);
    if (fault != null) {
      throw new BrokerException(fault);
    }
    return depth.roomUnder(route.get().shadowMaxDepth());
  }

  @Override
  public List<SendResult> deliver(List<ShadowCopy> copies) {
    if (sink == null) {
      sink = broker.sink(queue);
    }
    List<SendResult> results = sink.send(copies.stream().map(ShadowCopy::message).toList()).join();
    List<ShadowCopy> confirmed = new ArrayList<>(copies.size());
    for (int i = 0; i < copies.size(); i++) {
      if (results.get(i) instanceof SendResult.Confirmed) {
        confirmed.add(copies.get(i));
      }
    }
    depth.sent(confirmed.size());
    recorder.keep(confirmed);
    return results;
  }

  @Override
  public void close() {
    if (sink != null) {
      sink.close();
    }
  }
}
