package dev.turnout.brokers.rabbitmq.inspection;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.DefaultConsumer;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.EncodedProperties;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.intake.WaitQueues;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Finds out whether the login may read the source and publish, without moving a message. */
public final class RabbitPermissionCheck {
  private static final Duration PUBLISH_WAIT = Duration.ofSeconds(2);

  private final RabbitSettings settings;
  private final RabbitQueueInspector inspector;

  /** Each test leaves a line in the broker's log, so one that has passed is not repeated. */
  private final Set<String> passed = ConcurrentHashMap.newKeySet();

  private volatile boolean mayPublish;

  public RabbitPermissionCheck(RabbitSettings settings, RabbitQueueInspector inspector) {
    this.settings = settings;
    this.inspector = inspector;
  }

  public List<Finding> run() {
    Topology topology = settings.topology();
    List<Finding> findings = new ArrayList<>(toRead(topology.source()));
    if (settings.routingKey() == RabbitSettings.RoutingKey.QUEUE) {
      findings.addAll(toSend(topology.legacy()));
    } else {
      topology.destinations().forEach(queue -> findings.addAll(toSendThroughExchange(queue)));
    }
    if (topology.candidate() != null) {
      findings.addAll(
          warnUnlessReadable(
              topology.candidate(), " Without it, a rollback cannot reclaim the backlog."));
    }
    findings.addAll(toReadRetries(topology.legacy()));
    if (topology.candidate() != null) {
      findings.addAll(toReadRetries(topology.candidate()));
    }
    for (QueueRef dlq : topology.dlqs().values()) {
      findings.addAll(warnUnlessReadable(dlq, " Without it, `turnout dlq` fails."));
    }
    return findings;
  }

  /** The broker checks the permission first, so this works before any worker has declared them. */
  private List<Finding> toReadRetries(QueueRef side) {
    String loss = " Without it, Turnout may be unable to count or reclaim a worker's retries.";
    return new WaitQueues(side.name())
        .names().stream()
            .flatMap(name -> toRead(QueueRef.named(name)).stream())
            .limit(1)
            .map(denied -> new Finding(Finding.Kind.WARNING, side, denied.text() + loss))
            .toList();
  }

  private List<Finding> warnUnlessReadable(QueueRef queue, String loss) {
    return toRead(queue).stream()
        .map(denied -> new Finding(Finding.Kind.WARNING, queue, denied.text() + loss))
        .toList();
  }

  /** Makes an invalid declaration. The broker checks the permission before it refuses that. */
  private List<Finding> toSendThroughExchange(QueueRef queue) {
    String exchange = settings.exchangeFor(queue.name());
    // No exchange can be made with this argument, and one that exists differs from it.
    Map<String, Object> invalid = Map.of("alternate-exchange", 0);
    return test(
        "send to queue ",
        queue,
        channel ->
            channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, true, false, invalid));
  }

  /** Consumes with an invalid priority. The broker checks the permission before it refuses that. */
  public List<Finding> toRead(QueueRef queue) {
    Map<String, Object> invalid = Map.of("x-priority", "turnout permission check");
    return test(
        "read queue ",
        queue,
        channel -> {
          channel.basicQos(1);
          return channel.basicConsume(
              queue.name(), /* autoAck= */ false, invalid, new DefaultConsumer(channel));
        });
  }

  private List<Finding> test(String action, QueueRef queue, RabbitConnection.ChannelCall<?> call) {
    try {
      if (!passed.contains(action + queue.name())) {
        inspector.connection().call(call);
      }
    } catch (IOException e) {
      if (!CloseReply.in(e).isPreconditionFailure() && !CloseReply.in(e).isMissing()) {
        return ifForbidden(action, queue, e);
      }
    }
    passed.add(action + queue.name());
    return List.of();
  }

  /** Tests publishing on a separate connection, because a resource alarm may block it. */
  public List<Finding> toSend(QueueRef queue) {
    if (mayPublish) {
      return List.of();
    }
    try (RabbitConnection connection = RabbitConnector.open(settings, "permission check")) {
      connection.testPublish(EncodedProperties.EMPTY, PUBLISH_WAIT);
      mayPublish = true;
      return List.of();
    } catch (IOException e) {
      return ifForbidden("send to queue ", queue, e);
    }
  }

  private static List<Finding> ifForbidden(String action, QueueRef queue, IOException failure) {
    return CloseReply.in(failure).isForbidden()
        ? List.of(
            new Finding(
                Finding.Kind.UNUSABLE,
                queue,
                RabbitErrors.sentence(action + queue.name(), failure)))
        : List.of();
  }
}
