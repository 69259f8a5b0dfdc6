package dev.turnout.worker;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives a worker the intake of the {@link InMemoryWorker} that its URL names. */
public final class MemoryBroker implements BrokerType {
  static final Map<String, Intake> INTAKES = new ConcurrentHashMap<>();

  @Override
  public List<String> schemes() {
    return List.of("memory");
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    throw route.wrong("broker", "is only for workers");
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    return INTAKES.get(url.hosts());
  }
}
