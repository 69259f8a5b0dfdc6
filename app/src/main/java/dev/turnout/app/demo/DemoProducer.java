package dev.turnout.app.demo;

import dev.turnout.app.CommandFailure;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The shop's checkout: puts orders on the source queue at a steady rate. */
final class DemoProducer implements AutoCloseable {
  private static final long FIRST_ORDER = 10_001;
  private static final int PER_SEND = 20;

  private final Sink sink;
  private final int perSecond;
  private long next = FIRST_ORDER;

  DemoProducer(Sink sink, int perSecond) {
    this.sink = sink;
    this.perSecond = perSecond;
  }

  void produce(int count) throws InterruptedException {
    for (long end = next + count; next < end; ) {
      List<DemoOrder> orders =
          LongStream.range(next, Math.min(end, next + PER_SEND))
              .mapToObj(DemoOrder::numbered)
              .toList();
      send(orders);
      next += orders.size();
      Thread.sleep(1000L * orders.size() / perSecond);
    }
  }

  /** Every order that the broker has confirmed. */
  Set<Long> produced() {
    return LongStream.range(FIRST_ORDER, next).boxed().collect(Collectors.toSet());
  }

  private void send(List<DemoOrder> orders) {
    for (SendResult result : sink.send(orders.stream().map(DemoOrder::message).toList()).join()) {
      if (!(result instanceof SendResult.Confirmed)) {
        throw new CommandFailure("The broker did not take the demo's orders: " + result);
      }
    }
  }

  @Override
  public void close() {
    sink.close();
  }
}
