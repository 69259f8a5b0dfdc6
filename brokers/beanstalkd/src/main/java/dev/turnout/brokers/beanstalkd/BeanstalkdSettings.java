package dev.turnout.brokers.beanstalkd;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdJob;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import java.util.Locale;

/** One route's settings for a beanstalkd server. */
public record BeanstalkdSettings(Url.Host server, Topology topology) implements BrokerSettings {
  @Override
  public Broker open() {
    return new BeanstalkdBroker(server, topology);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.EXACT_DEPTH;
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
