package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.kafka.KafkaEnvelopes;
import dev.turnout.testkit.kafka.KafkaFixture;
import java.util.UUID;
import java.util.stream.Stream;

/** One route's fresh queues. */
final class RouteQueues {
  final BrokerFixture broker;
  final EnvelopeClient envelopes;
  final String source;
  final String candidateDlq;
  final String shadowDlq;
  private final String base = "q" + UUID.randomUUID().toString().substring(0, 8);

  RouteQueues(BrokerFixture broker) {
    this(
        broker,
        broker instanceof KafkaFixture kafka ? new KafkaEnvelopes(kafka) : broker.envelopes());
  }

  RouteQueues(BrokerFixture broker, EnvelopeClient envelopes) {
    this.broker = broker;
    this.envelopes = envelopes;
    source = broker.queueName(base);
    candidateDlq = broker.queueName(base + "-candidate-dlq");
    shadowDlq = broker.queueName(base + "-shadow-dlq");
    Stream.concat(
            Stream.of(source, candidateDlq, shadowDlq), Stream.of(Side.values()).map(this::of))
        .forEach(broker::create);
  }

  String of(Side side) {
    return broker.queueName(base + "-" + side.label());
  }

  /**
   * The route's entry under {@code routes}. Its share comes first, and the limits after the broker.
   */
  String yaml(RouteHistory.Terms terms, int share, int mirror, String limits) {
    String keys =
        """
        share: %d
        %s
        %s
        source: {%s}
        legacy: {%s}
        candidate: {%s, dlq: %s}
        shadow: {%s, dlq: %s}
        key: order_id
        ordered: %s
        mirror: %d
        """
            .formatted(
                share,
                broker.routeYaml().strip(),
                limits,
                broker.queueYaml(source, true),
                broker.queueYaml(of(Side.LEGACY), false),
                broker.queueYaml(of(Side.CANDIDATE), false),
                candidateDlq,
                broker.queueYaml(of(Side.SHADOW), false),
                shadowDlq,
                terms.ordered(),
                mirror);
    return "  " + terms.salt() + ":\n" + keys.indent(4);
  }
}
