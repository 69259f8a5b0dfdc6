package dev.turnout.brokers.sqs;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DebouncedDepthCounter;
import dev.turnout.brokers.inspection.EmptyForDuration;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sqs.client.ReceiveFailures;
import dev.turnout.brokers.sqs.client.SqsClients;
import dev.turnout.brokers.sqs.client.SqsMessage;
import dev.turnout.brokers.sqs.client.SqsQueueAttributes;
import dev.turnout.brokers.sqs.client.SqsQueueInspector;
import dev.turnout.brokers.sqs.client.SqsReceiver;
import dev.turnout.brokers.sqs.deadletters.SqsDeadLetters;
import dev.turnout.brokers.sqs.inspection.SqsLatch;
import dev.turnout.brokers.sqs.inspection.SqsPermissionCheck;
import dev.turnout.brokers.sqs.inspection.SqsQueueCreator;
import dev.turnout.brokers.sqs.inspection.SqsRouteCheck;
import dev.turnout.brokers.sqs.routing.SqsSink;
import dev.turnout.brokers.sqs.routing.SqsSource;
import dev.turnout.messages.Message;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One route's queues on SQS. */
final class SqsBroker implements Broker {
  /** SQS's counters can dip and recover for a minute. */
  private static final Duration SETTLING = Duration.ofSeconds(90);

  private final SqsSettings settings;
  private final SqsClients clients;
  private final SqsQueueInspector queues;
  private final SqsPermissionCheck permissions;
  private final Map<QueueRef, QueueAgeEstimator> ages = new ConcurrentHashMap<>();
  private final Map<QueueRef, ReceiveFailures> failures = new ConcurrentHashMap<>();

  SqsBroker(SqsSettings settings) {
    this.settings = settings;
    clients = new SqsClients(settings);
    queues = new SqsQueueInspector(clients.general());
    permissions = new SqsPermissionCheck(queues);
  }

  @Override
  public List<Finding> check() {
    Topology topology = settings.topology();
    List<Finding> findings = new ArrayList<>();
    Map<QueueRef, SqsQueueAttributes> found = new HashMap<>();
    for (QueueRef queue : new LinkedHashSet<>(topology.all())) {
      try {
        SqsQueueAttributes attributes = queues.attributes(queue);
        if (attributes == null) {
          findings.add(new Finding(Finding.Kind.MISSING, queue, settings.missing(queue)));
        } else {
          findings.addAll(lacking(queue));
          found.put(queue, attributes);
        }
      } catch (BrokerException e) {
        // No fault of the candidate, the shadow or a dead-letter queue may stop legacy's traffic.
        if (queue.equals(topology.source())
            || (queue.equals(topology.legacy()) && !e.needsOperator())) {
          throw e;
        }
        findings.add(new Finding(Finding.Kind.UNUSABLE, queue, requireNonNull(e.getMessage())));
      }
    }

    findings.addAll(new SqsRouteCheck(topology, found).findings());
    return findings;
  }

  private List<Finding> lacking(QueueRef queue) {
    Topology topology = settings.topology();
    List<Finding> findings = new ArrayList<>();
    Consumer<String> error = text -> findings.add(new Finding(Finding.Kind.UNUSABLE, queue, text));
    if (queue.equals(topology.source())) {
      permissions.toConsume(queue).forEach(error);
    } else if (topology.destinations().contains(queue)) {
      permissions.toSend(queue).forEach(error);
    }
    if (queue.equals(topology.candidate()) || topology.dlqs().containsValue(queue)) {
      String loss =
          queue.equals(topology.candidate())
              ? " Without it, a rollback cannot reclaim the backlog."
              : " Without it, `turnout dlq` fails.";
      permissions
          .toConsume(queue)
          .forEach(text -> findings.add(new Finding(Finding.Kind.WARNING, queue, text + loss)));
    }
    return findings;
  }

  @Override
  public void create(QueueRef queue) {
    new SqsQueueCreator(queues, settings.topology()).create(queue);
  }

  @Override
  public Source source(QueueRef queue) {
    return read(queue, SqsReceiver.ReadAhead.routing());
  }

  @Override
  public Source backlog(QueueRef queue) {
    return read(queue, SqsReceiver.ReadAhead.reclaiming());
  }

  private Source read(QueueRef queue, SqsReceiver.ReadAhead readAhead) {
    existing(queue);
    ReceiveFailures failed = failures.computeIfAbsent(queue, unused -> new ReceiveFailures());
    return new SqsSource(settings, queue, queues.url(queue), readAhead, failed, this::ageOf);
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new SqsSink(settings, queue, /* live= */ false, this::ageOf);
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return new SqsSink(settings, queue, /* live= */ true, this::ageOf);
  }

  @Override
  public BooleanSupplier drained(QueueRef queue) {
    return new EmptyForDuration(() -> probe(queue), settings.drainedAfter());
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new SqsLatch(queues, permissions, queue);
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    SqsQueueAttributes attributes = existing(dlq);
    return new SqsDeadLetters(clients.general(), dlq, queues.url(dlq), attributes);
  }

  @Override
  public QueueState probe(QueueRef queue) {
    SqsQueueAttributes attributes = existing(queue);
    Long ready = attributes.number(SqsQueueAttributes.READY);
    return new QueueState(
        ready,
        attributes.number("ApproximateNumberOfMessagesDelayed"),
        attributes.number(SqsQueueAttributes.IN_FLIGHT),
        null,
        ready == null ? null : ageOf(queue).age(ready, System.nanoTime()));
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return new DebouncedDepthCounter(() -> probe(dlq), SETTLING, Clock.systemUTC());
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return SqsMessage.restore(body, metadata);
  }

  private QueueAgeEstimator ageOf(QueueRef queue) {
    return ages.computeIfAbsent(queue, unused -> new QueueAgeEstimator());
  }

  private SqsQueueAttributes existing(QueueRef queue) {
    SqsQueueAttributes attributes = queues.attributes(queue);
    if (attributes == null) {
      throw BrokerException.missingQueue(settings.missing(queue), null);
    }
    return attributes;
  }

  @Override
  public void close() {
    clients.close();
  }
}
