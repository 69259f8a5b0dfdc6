package dev.turnout.brokers.beanstalkd;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.util.Locale;

/**
 * One route's settings for a beanstalkd server.
 *
 * @param inOrder whether the route is ordered
 */
public record BeanstalkdSettings(Url.Host server, Topology topology, boolean inOrder)
    implements BrokerSettings {
  @Override
  public Broker open() {
    return new BeanstalkdBroker(server, topology, inOrder);
  }

  @Override
  public String namespace() {
    return "beanstalk://" + server.name().toLowerCase(Locale.ROOT) + ":" + server.port();
  }

  @Override
  public Message asDelivered(Message plain) {
    return BeanstalkdJob.of(plain);
  }
}
