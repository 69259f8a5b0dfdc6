package dev.turnout.brokers.rabbitmq;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.DefaultConsumer;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Finds out whether the login may read the source and publish, without moving a message. */
final class PermissionCheck {
  private static final Duration PUBLISH_WAIT = Duration.ofSeconds(2);

  private final RabbitSettings settings;
  private final Inspector inspector;

  /** Each test leaves a line in the broker's log, so one that has passed is not repeated. */
  private final Set<QueueRef> readable = ConcurrentHashMap.newKeySet();

  private final Set<QueueRef> declarable = ConcurrentHashMap.newKeySet();
  private volatile boolean mayPublish;

  PermissionCheck(RabbitSettings settings, Inspector inspector) {
    this.settings = settings;
    this.inspector = inspector;
  }

  List<Finding> run() {
    Topology topology = settings.topology();
    List<Finding> findings = new ArrayList<>(toRead(topology.source()));
    if (settings.routingKey() == RabbitSettings.RoutingKey.QUEUE) {
      findings.addAll(toSend(topology.legacy()));
    } else {
      topology.destinations().forEach(queue -> findings.addAll(toSendThroughExchange(queue)));
    }
    if (topology.candidate() != null) {
      findings.addAll(
          wanted(topology.candidate(), " Without it, a rollback cannot reclaim the backlog."));
    }
    topology
        .dlqs()
        .values()
        .forEach(dlq -> findings.addAll(wanted(dlq, " Without it, `turnout dlq` fails.")));
    return findings;
  }

  private List<Finding> wanted(QueueRef queue, String loss) {
    return toRead(queue).stream()
        .map(denied -> new Finding(Finding.Kind.WARNING, queue, denied.text() + loss))
        .toList();
  }

  /** Makes an invalid declaration. The broker checks the permission before it refuses that. */
  private List<Finding> toSendThroughExchange(QueueRef queue) {
    if (declarable.contains(queue)) {
      return List.of();
    }
    String exchange = settings.exchangeFor(queue.name());
    // No exchange can be made with this argument, and one that exists differs from it.
    Map<String, Object> invalid = Map.of("alternate-exchange", 0);
    try {
      inspector
          .link()
          .call(
              channel ->
                  channel.exchangeDeclare(
                      exchange, BuiltinExchangeType.FANOUT, true, false, invalid));
      return List.of();
    } catch (IOException e) {
      if (Reply.in(e).isPreconditionFailure()) {
        declarable.add(queue);
      }
      return ifForbidden("send to queue ", queue, e);
    }
  }

  /** Consumes with an invalid priority. The broker checks the permission before it refuses that. */
  private List<Finding> toRead(QueueRef source) {
    if (readable.contains(source)) {
      return List.of();
    }
    Map<String, Object> invalid = Map.of("x-priority", "turnout permission check");
    try {
      inspector
          .link()
          .call(
              channel -> {
                channel.basicQos(1);
                return channel.basicConsume(
                    source.name(), /* autoAck= */ false, invalid, new DefaultConsumer(channel));
              });
      readable.add(source);
      return List.of();
    } catch (IOException e) {
      if (Reply.in(e).isPreconditionFailure()) {
        readable.add(source);
      }
      return ifForbidden("read queue ", source, e);
    }
  }

  /** Tests publishing on a separate connection, because a resource alarm may block it. */
  List<Finding> toSend(QueueRef queue) {
    if (mayPublish) {
      return List.of();
    }
    try (Link link = Dialer.dial(settings, "permission check")) {
      link.rehearsePublish(PropertyList.EMPTY, PUBLISH_WAIT);
      mayPublish = true;
      return List.of();
    } catch (IOException e) {
      return ifForbidden("send to queue ", queue, e);
    }
  }

  private static List<Finding> ifForbidden(String action, QueueRef queue, IOException failure) {
    return Reply.in(failure).isForbidden()
        ? List.of(
            new Finding(
                Finding.Kind.UNUSABLE, queue, Failures.sentence(action + queue.name(), failure)))
        : List.of();
  }
}
