package dev.turnout.brokers.beanstalkd;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.beanstalkd.client.Tube;
import dev.turnout.brokers.beanstalkd.intake.BeanstalkdIntake;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the settings of routes and workers whose broker is {@code beanstalk://host:port}. */
public final class BeanstalkdBrokerType implements BrokerType, IntakeType {
  private static final int DEFAULT_PORT = 11300;

  @Override
  public List<String> schemes() {
    return List.of("beanstalk", "beanstalkd");
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    Url.Host server = server(url, route);
    topology.refuseGroups(route);
    checkTube("source", topology.source(), false, route);
    for (Side side : Side.values()) {
      checkTube(side.label(), topology.queue(side), false, route);
      checkTube(side.label(), topology.dlqs().get(side), true, route);
    }
    return new BeanstalkdSettings(server, topology);
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    Url.Host server = server(url, options);
    spec.topology().refuseGroups(options);
    checkTube("queue", spec.queue(), false, options);
    checkTube("dlq", spec.dlq(), true, options);
    return new BeanstalkdIntake(server, spec);
  }

  private static Url.Host server(Url url, Options route) {
    if (url.user() != null || url.password() != null) {
      throw route.wrong(
          "broker", "has a login, but beanstalkd has none; write beanstalk://host:port");
    }
    List<Url.Host> servers = url.servers(DEFAULT_PORT);
    if (servers.size() != 1 || !url.path().isEmpty() || !url.query().isEmpty()) {

      throw route.wrong("broker", "must name one server and nothing else: beanstalk://host:port");
    }
    return servers.get(0);
  }

  private static void checkTube(String key, @Nullable QueueRef queue, boolean dlq, Options route) {
    if (queue == null) {
      return;
    }
    Tube tube;
    try {
      tube = Tube.of(queue);
    } catch (IllegalArgumentException e) {
      throw route.wrong(key, requireNonNull(e.getMessage()));
    }
    if (tube.buried() && !dlq) {
      throw route.wrong(key, "names buried jobs, which can only be a `dlq`; write " + tube.name());
    }
    if (dlq && queue.name().equals("buried")) {
      throw route.wrong(
          key, "has `dlq: buried`, which is ambiguous; for a tube's buried jobs write TUBE:buried");
    }
  }
}
