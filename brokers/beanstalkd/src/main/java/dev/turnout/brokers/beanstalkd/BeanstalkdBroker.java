package dev.turnout.brokers.beanstalkd;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdConnection;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.beanstalkd.deadletters.BeanstalkdDeadLetters;
import dev.turnout.brokers.beanstalkd.deadletters.BuriedJobCounter;
import dev.turnout.brokers.beanstalkd.inspection.BeanstalkdLatch;
import dev.turnout.brokers.beanstalkd.inspection.BeanstalkdQueueInspector;
import dev.turnout.brokers.beanstalkd.inspection.BeanstalkdRouteCheck;
import dev.turnout.brokers.beanstalkd.routing.BeanstalkdBacklog;
import dev.turnout.brokers.beanstalkd.routing.BeanstalkdSink;
import dev.turnout.brokers.beanstalkd.routing.BeanstalkdSource;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DepthRiseCounter;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Beanstalkd as one route's broker. A queue is a tube. */
final class BeanstalkdBroker implements Broker {
  private final Url.Host server;
  private final Topology topology;
  private final BeanstalkdQueueInspector probe = new BeanstalkdQueueInspector();
  private @Nullable BeanstalkdConnection monitor;

  private interface Opening<T> {
    T open() throws IOException;
  }

  private interface Inspection<T> {
    T apply(BeanstalkdConnection connection) throws IOException;
  }

  BeanstalkdBroker(Url.Host server, Topology topology) {
    this.server = server;
    this.topology = topology;
  }

  @Override
  public List<Finding> check() {
    return inspect(connection -> BeanstalkdRouteCheck.findings(connection, topology));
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
    BeanstalkdLatch latch = BeanstalkdLatch.beside(Tube.of(queue));
    return new LatchSlot() {
      @Override
      public @Nullable String read() {
        return inspect(latch::read).orElse(null);
      }

      @Override
      public void write(String text) {
        inspect(connection -> latch.write(connection, text));
      }

      /** Beanstalkd has no logins. */
      @Override
      public void check() {}
    };
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    return opened(() -> new BeanstalkdDeadLetters(server, Tube.of(dlq), topology.format()));
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    DeadLetterCounter byDepth = new DepthRiseCounter(() -> probe(dlq));
    return Tube.of(dlq).buried()
        ? new BuriedJobCounter(
            byDepth,
            () ->
                inspect(open -> open.stats("stats-tube " + BeanstalkdDeadLetters.READING) != null))
        : byDepth;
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
    return inspect(connection -> probe.probe(connection, Tube.of(queue)));
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return BeanstalkdJob.restore(body, metadata);
  }

  private synchronized <T> T inspect(Inspection<T> inspection) {
    try {
      if (monitor != null && monitor.isStale()) {
        close();
      }
      if (monitor == null) {
        monitor = new BeanstalkdConnection(server);
      }
      return inspection.apply(monitor);
    } catch (IOException e) {
      close();
      throw BeanstalkdConnection.failure(server, e);
    }
  }

  @Override
  public synchronized void close() {
    if (monitor != null) {
      monitor.close();
      monitor = null;
    }
  }
}
