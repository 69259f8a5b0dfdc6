package dev.turnout.worker;

import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives a worker the intake of the {@link InMemoryWorker} that its URL names. */
public final class MemoryBroker implements IntakeType {
  static final Map<String, Intake> INTAKES = new ConcurrentHashMap<>();

  @Override
  public List<String> schemes() {
    return List.of("memory");
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    return INTAKES.get(url.hosts());
  }
}
