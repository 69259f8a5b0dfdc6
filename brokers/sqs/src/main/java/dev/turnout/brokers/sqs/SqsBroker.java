package dev.turnout.brokers.sqs;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.DeadLetters;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.LastingEmpty;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.Letterbox;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.SendLog;
import dev.turnout.brokers.SettledArrivals;
import dev.turnout.brokers.Sink;
import dev.turnout.brokers.Source;
import dev.turnout.brokers.Topology;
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
  private final Clients clients;
  private final Queues queues;
  private final Permissions permissions;
  private final Map<QueueRef, SendLog> logs = new ConcurrentHashMap<>();

  SqsBroker(SqsSettings settings) {
    this.settings = settings;
    clients = new Clients(settings);
    queues = new Queues(clients.general());
    permissions = new Permissions(clients.general(), queues);
  }

  @Override
  public List<Finding> check() {
    Topology topology = settings.topology();
    List<Finding> findings = new ArrayList<>();
    Map<QueueRef, QueueFacts> found = new HashMap<>();
    for (QueueRef queue : new LinkedHashSet<>(topology.all())) {
      try {
        QueueFacts facts = queues.facts(queue);
        if (facts == null) {
          findings.add(new Finding(Finding.Kind.MISSING, queue, settings.missing(queue)));
        } else {
          findings.addAll(lacking(queue));
          found.put(queue, facts);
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

    findings.addAll(new QueueChecks(topology, found).findings());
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
    new QueueCreator(clients.general(), queues, settings.topology()).create(queue);
  }

  @Override
  public Source source(QueueRef queue) {
    return read(queue, Receiver.Appetite.routing());
  }

  @Override
  public Source backlog(QueueRef queue) {
    return read(queue, Receiver.Appetite.reclaiming());
  }

  private Source read(QueueRef queue, Receiver.Appetite appetite) {
    existing(queue);
    return new SqsSource(settings, queue, queues.url(queue), appetite, this::log);
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new SqsSink(settings, queue, /* live= */ false, this::log);
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return new SqsSink(settings, queue, /* live= */ true, this::log);
  }

  @Override
  public BooleanSupplier drained(QueueRef queue) {
    return new LastingEmpty(() -> probe(queue), settings.drainedAfter());
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new SqsLatch(clients.general(), queues, permissions, queue);
  }

  @Override
  public Letterbox letterbox(QueueRef dlq) {
    QueueFacts facts = existing(dlq);
    return new SqsLetterbox(clients.general(), dlq, queues.url(dlq), facts);
  }

  @Override
  public QueueState probe(QueueRef queue) {
    QueueFacts facts = existing(queue);
    Long ready = facts.number(QueueFacts.READY);
    return new QueueState(
        ready,
        facts.number("ApproximateNumberOfMessagesDelayed"),
        facts.number("ApproximateNumberOfMessagesNotVisible"),
        null,
        ready == null ? null : log(queue).age(ready, System.nanoTime()));
  }

  @Override
  public DeadLetters deadLetters(QueueRef dlq) {
    return new SettledArrivals(() -> probe(dlq), SETTLING, Clock.systemUTC());
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return SqsMessage.restore(body, metadata);
  }

  private SendLog log(QueueRef queue) {
    return logs.computeIfAbsent(queue, unused -> new SendLog());
  }

  private QueueFacts existing(QueueRef queue) {
    QueueFacts facts = queues.facts(queue);
    if (facts == null) {
      throw new BrokerException(settings.missing(queue));
    }
    return facts;
  }

  @Override
  public void close() {
    clients.close();
  }
}
