package dev.turnout.brokers.rabbitmq.inspection;

import static dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration.DEAD_LETTER_EXCHANGE;
import static dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration.DEAD_LETTER_KEY;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.Finding.Kind;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs one check of a route's queues and their arguments, and collects the findings. */
@SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
public final class RabbitRouteCheck {
  public static final String HIDDEN_RETRY_DELAY =
      "never counts as drained, since a policy may delay its retries unseen; set delayed_retry_max to that delay, or to 0s if no policy sets one";

  private static final String TTL = "x-message-ttl";

  private final RabbitSettings settings;
  private final Topology topology;
  private final RabbitQueueInspector inspector;
  private final Map<QueueRef, QueueDeclaration> declared = new LinkedHashMap<>();
  private final List<Finding> findings = new ArrayList<>();

  public RabbitRouteCheck(RabbitSettings settings, RabbitQueueInspector inspector) {
    this.settings = settings;
    this.topology = settings.topology();
    this.inspector = inspector;
  }

  public List<Finding> run() {
    topology.all().forEach(this::readDeclaration);
    declared.forEach(
        (queue, declaration) -> {
          checkKind(queue, declaration);
          if (queue.equals(topology.source())) {
            checkSource(queue, declaration);
          } else if (topology.destinations().contains(queue)) {
            checkDestination(queue, declaration);
          } else {
            checkDlq(queue, declaration);
          }
        });
    return findings;
  }

  private void readDeclaration(QueueRef queue) {
    try {
      declared.put(queue, inspector.declaration(queue.name()));
    } catch (BrokerException e) {
      CloseReply reply = CloseReply.in(e);
      if (!reply.isAboutChannel()) {
        throw e;
      }
      Kind kind = reply.isMissing() ? Kind.MISSING : Kind.UNUSABLE;
      findings.add(new Finding(kind, queue, String.valueOf(e.getMessage())));
    }
  }

  private void checkKind(QueueRef queue, QueueDeclaration declaration) {
    if (!declaration.known()) {
      warn(
          queue,
          "does not show its type and limits; %s.",
          String.valueOf(declaration.unknownReason()));
    } else if (!declaration.durable()) {
      warn(queue, "is not durable, so a broker restart loses it and its messages.");
    }
    if (declaration.autoDelete() || declaration.text("x-expires") != null) {
      warn(
          queue,
          "is deleted, with its messages, when it has no consumer (auto-delete, x-expires).");
    }
    String exchange = declaration.text(DEAD_LETTER_EXCHANGE);
    String key = declaration.text(DEAD_LETTER_KEY);
    if (exchange != null
        && !exchange.isEmpty()
        && isMissing(channel -> channel.exchangeDeclarePassive(exchange))) {
      warn(
          queue,
          "drops its dead letters, because exchange %s does not exist; declare it.",
          exchange);
    } else if ("".equals(exchange)
        && key != null
        && !topology.all().contains(QueueRef.named(key))
        && isMissing(channel -> channel.queueDeclarePassive(key))) {
      warn(queue, "drops its dead letters, because queue %s does not exist; declare it.", key);
    }
    if (declaration.isBounded()
        && !String.valueOf(declaration.text("x-overflow")).startsWith("reject-publish")) {
      warn(queue, "drops its oldest messages when full; set x-overflow to reject-publish.");
    }
  }

  private void checkSource(QueueRef queue, QueueDeclaration declaration) {
    if ("stream".equals(declaration.text(QueueDeclaration.TYPE))) {
      add(Kind.UNUSABLE, queue, "is a stream; the source must be a classic or quorum queue.");
      return;
    }
    if (topology.orderRequested() && !declaration.retryDelay().isZero()) {
      warn(
          queue,
          "delays the messages that a stopped router gives back, so later ones overtake them; declare it without %s.",
          QueueDeclaration.RETRY_TYPE);
    }
    DeliveryLimit limit = inspector.deliveryLimit(queue.name(), declaration);
    if (declaration.known() && limit.exists() && declaration.text(DEAD_LETTER_EXCHANGE) == null) {
      add(
          limit.isTight() ? Kind.UNUSABLE : Kind.WARNING,
          queue,
          "has a delivery limit of %d and shows no dead-letter exchange, so it drops a message that"
              + " goes back more often, as in a crash. Raise the limit or add a dead-letter"
              + " exchange; if a policy sets the limit, repeat it in the route's delivery_limit.",
          limit.returns());
    }
  }

  private void checkDestination(QueueRef queue, QueueDeclaration declaration) {
    if (queue.equals(topology.shadow())) {
      checkShadow(queue, declaration);
      return;
    }
    if (declaration.isBounded() && "reject-publish-dlx".equals(declaration.text("x-overflow"))) {
      add(
          Kind.UNUSABLE,
          queue,
          "would dead-letter a message on each retry while it is full; set x-overflow to reject-publish.");
    }
    if (inspector.hidesRetryDelay(declaration)) {
      warn(queue, "%s.", HIDDEN_RETRY_DELAY);
    }
    if (topology.orderRequested() && !settings.capabilities().waitsOut(declaration.retryDelay())) {
      warn(
          queue,
          "delays retries for up to %d ms, which is too long to pause the route for a handover; shorten the delay, or set drained_after to at least that.",
          declaration.retryDelay().toMillis());
    }
    QueueDeclaration source = declared.getOrDefault(topology.source(), QueueDeclaration.UNKNOWN);
    if (source.known() && !source.isClassic() && declaration.isClassic()) {
      warn(queue, "is a classic queue, so its messages are not replicated as the source's are.");
    }
    if (source.known() && declaration.known()) {
      compare(queue, declaration, source);
      checkWorkersDeclaration(queue, declaration, source);
    }
    if (declaration.known()) {
      checkDeadLettering(queue, declaration);
    }
    if (declaration.text(DEAD_LETTER_EXCHANGE) != null
        && declaration.text(DEAD_LETTER_KEY) == null
        && settings.routingKey() == RabbitSettings.RoutingKey.QUEUE) {
      warn(
          queue,
          "dead-letters with its own name as the routing key, which the exchange's bindings may"
              + " not match; set x-dead-letter-routing-key, or `routing_key: original`.");
    }
  }

  private void compare(QueueRef queue, QueueDeclaration side, QueueDeclaration source) {
    for (String argument :
        List.of(
            "x-max-priority",
            TTL,
            "x-single-active-consumer",
            "x-consumer-timeout",
            QueueDeclaration.RETRY_TYPE,
            QueueDeclaration.RETRY_MIN,
            QueueDeclaration.RETRY_MAX,
            DEAD_LETTER_EXCHANGE)) {
      String wanted = source.text(argument);
      String actual = side.text(argument);
      if (wanted == null || wanted.equals(actual) || wanted.equals("false")) {
        continue;
      }
      if (actual == null) {
        warn(
            queue,
            "lacks the source's %s, although messages will now wait here; declare it with the value '%s'.",
            argument,
            wanted);
      } else if (!argument.equals(DEAD_LETTER_EXCHANGE)) {
        warn(
            queue,
            "has %s %s where the source has %s; declare it with the same value.",
            argument,
            actual,
            wanted);
      }
    }
    if (source.text(TTL) == null && side.text(TTL) != null) {
      warn(
          queue,
          "expires messages after %s ms, which the source does not; declare it without %s.",
          side.text(TTL),
          TTL);
    }
  }

  /** These frameworks' workers declare their queue as they start, as they did the source. */
  private void checkWorkersDeclaration(
      QueueRef queue, QueueDeclaration side, QueueDeclaration source) {
    boolean declares = topology.format() == Format.SYMFONY || topology.format() == Format.CELERY;
    if (declares && queue.equals(topology.legacy()) && !side.equals(source)) {
      warn(
          queue,
          "differs from the source, so a worker that declares it in the same way fails with a 406; give it %s.",
          topology.format() == Format.SYMFONY
              ? "`auto_setup: false`, or the queue arguments " + side.argumentsAsJson()
              : "`no_declare=True`, or the queue_arguments " + side.argumentsAsJson());
    }
  }

  private void checkDeadLettering(QueueRef queue, QueueDeclaration side) {
    String exchange = side.text(DEAD_LETTER_EXCHANGE);
    QueueRef dlq =
        topology.dlqs().get(queue.equals(topology.legacy()) ? Side.LEGACY : Side.CANDIDATE);
    DeliveryLimit limit = inspector.deliveryLimit(queue.name(), side);
    if (exchange == null && limit.exists()) {
      warn(
          queue,
          "drops a message that goes back more than %d times, unless a policy gives it a dead-letter exchange; add one.",
          limit.returns());
    } else if (dlq != null
        && !(queue.equals(topology.legacy()) && QueueTemplate.isFailureTransport(dlq, topology))
        && (exchange == null
            || (exchange.isEmpty() && !dlq.name().equals(side.text(DEAD_LETTER_KEY))))) {
      warn(
          queue,
          "does not dead-letter into %s, unless a policy says so, and a message that its consumer rejects is not counted there; set x-dead-letter-exchange to '' and x-dead-letter-routing-key to that name.",
          dlq.name());
    }
  }

  private void checkShadow(QueueRef queue, QueueDeclaration shadow) {
    String exchange = shadow.text(DEAD_LETTER_EXCHANGE);
    String key = shadow.text(DEAD_LETTER_KEY);
    if (exchange == null) {
      return;
    }
    for (QueueRef live : topology.all()) {
      if (live.equals(queue) || live.equals(topology.dlqs().get(Side.SHADOW))) {
        continue;
      }
      QueueDeclaration other = declared.getOrDefault(live, QueueDeclaration.UNKNOWN);
      boolean intoIt = exchange.isEmpty() && live.name().equals(key);
      boolean sameWay =
          exchange.equals(other.text(DEAD_LETTER_EXCHANGE))
              && Objects.equals(key, other.text(DEAD_LETTER_KEY));
      if (intoIt || sameWay) {
        // With no key set, the queue's name is the key, so only a fanout exchange would mix them.
        boolean certain = key != null || settings.routingKey() != RabbitSettings.RoutingKey.QUEUE;
        add(
            certain ? Kind.UNUSABLE : Kind.WARNING,
            queue,
            "dead-letters %s %s, so copies can reach production; give it its own dead-letter queue.",
            intoIt ? "into" : "the same way as",
            live.name());
        return;
      }
    }
  }

  private void checkDlq(QueueRef queue, QueueDeclaration declaration) {
    if (!declaration.retryDelay().isZero()) {
      warn(
          queue,
          "hides the letters that `turnout dlq` has read for up to %d ms, and they then count as new; declare it without %s.",
          declaration.retryDelay().toMillis(),
          QueueDeclaration.RETRY_TYPE);
    }
    if (declaration.text(TTL) != null) {
      warn(
          queue,
          "expires dead letters after %s ms, which also hides arrivals; declare it without %s.",
          declaration.text(TTL),
          TTL);
    }
    DeliveryLimit limit = inspector.deliveryLimit(queue.name(), declaration);
    if (declaration.known() && limit.exists() && declaration.text(DEAD_LETTER_EXCHANGE) == null) {
      warn(
          queue,
          "drops a dead letter that goes back more than %d times; set its delivery limit to -1.",
          limit.returns());
    }
  }

  private boolean isMissing(RabbitConnection.ChannelCall<?> passiveDeclare) {
    try {
      inspector.connection().call(passiveDeclare);
      return false;
    } catch (IOException e) {
      return CloseReply.in(e).isMissing();
    }
  }

  private void warn(QueueRef queue, String problem, Object... values) {
    add(Kind.WARNING, queue, problem, values);
  }

  private void add(Kind kind, QueueRef queue, String problem, Object... values) {
    findings.add(
        new Finding(kind, queue, "Queue " + queue.name() + " " + problem.formatted(values)));
  }
}
