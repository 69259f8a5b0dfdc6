package dev.turnout.brokers.beanstalkd;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.beanstalkd.client.ReopeningConnection;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.beanstalkd.deadletters.BeanstalkdDeadLetters;
import dev.turnout.brokers.beanstalkd.inspection.BeanstalkdLatch;
import dev.turnout.brokers.beanstalkd.inspection.BeanstalkdQueueInspector;
import dev.turnout.brokers.beanstalkd.inspection.BeanstalkdRouteCheck;
import dev.turnout.brokers.beanstalkd.routing.BeanstalkdBacklog;
import dev.turnout.brokers.beanstalkd.routing.BeanstalkdSink;
import dev.turnout.brokers.beanstalkd.routing.BeanstalkdSource;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DebouncedDepthCounter;
import dev.turnout.brokers.deadletters.DebouncedDepthCounter.Reading;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Beanstalkd as one route's broker. A queue is a tube. */
final class BeanstalkdBroker implements Broker {
  private final Url.Host server;
  private final Topology topology;
  private final BeanstalkdQueueInspector inspector = new BeanstalkdQueueInspector();
  private final ReopeningConnection monitor;

  private interface Opening<T> {
    T open() throws IOException;
  }

  BeanstalkdBroker(Url.Host server, Topology topology) {
    this.server = server;
    this.topology = topology;
    monitor = new ReopeningConnection(server);
  }

  @Override
  public List<Finding> check() {
    return monitor.call(connection -> BeanstalkdRouteCheck.findings(connection, topology));
  }

  /** A tube appears when it is first used, so there is nothing to do. */
  @Override
  public void create(QueueRef queue) {}

  @Override
  public Source source(QueueRef queue) {
    return opened(() -> new BeanstalkdSource(server, consumable(queue), topology.orderRequested()));
  }

  @Override
  public Source backlog(QueueRef queue) {
    return opened(
        () -> new BeanstalkdBacklog(server, consumable(queue), topology.orderRequested()));
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new BeanstalkdLatch(monitor, Tube.of(queue).latch());
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    return opened(() -> new BeanstalkdDeadLetters(server, Tube.of(dlq), topology.format()));
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return Tube.of(dlq).buried()
        ? new DebouncedDepthCounter(Duration.ZERO, Clock.systemUTC(), () -> countBuried(dlq))
        : DebouncedDepthCounter.exact(() -> probe(dlq));
  }

  /** While {@code turnout dlq} lists buried jobs, the one that it is looking at is not counted. */
  private Reading countBuried(QueueRef dlq) {
    boolean before = isListingBuried();
    long depth = requireNonNull(probe(dlq).ready());
    return before || isListingBuried()
        ? new Reading(
            depth, 1, true, "`turnout dlq` was reading buried jobs, which can hide arrivals")
        : new Reading(depth, 0, false, null);
  }

  private boolean isListingBuried() {
    return monitor.call(open -> open.stats("stats-tube " + BeanstalkdDeadLetters.READING) != null);
  }

  private static Tube consumable(QueueRef queue) {
    Tube tube = Tube.of(queue);
    if (tube.buried()) {
      // Reserved buried jobs would become ready in the live tube when the connection closed.
      throw BrokerException.needsOperator("Buried jobs cannot be consumed; kick them first.", null);
    }
    return tube;
  }

  private <T> T opened(Opening<T> opening) {
    try {
      return opening.open();
    } catch (IOException e) {
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  @Override
  public Sink sink(QueueRef queue) {
    return sink(queue, message -> message);
  }

  private Sink sink(QueueRef queue, UnaryOperator<Message> outgoing) {
    return new BeanstalkdSink(
        new BeanstalkdProducer(server), queue, topology.isShadow(queue.name()), outgoing);
  }

  /** Jobs have no headers, so those of a failure table's row go into the body. */
  @Override
  public Sink liveSink(QueueRef queue) {
    return sink(
        queue,
        message ->
            message instanceof BeanstalkdJob
                ? message
                : BeanstalkdJob.of(message).withBody(topology.format().selfContainedBody(message)));
  }

  @Override
  public boolean isHeld(QueueRef queue) {
    return Objects.requireNonNullElse(probe(queue).inFlight(), 0L) > 0;
  }

  @Override
  public QueueState probe(QueueRef queue) {
    return monitor.call(connection -> inspector.probe(connection, Tube.of(queue)));
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return BeanstalkdJob.restore(body, metadata);
  }

  @Override
  public void close() {
    monitor.close();
  }
}
