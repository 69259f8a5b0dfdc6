package dev.turnout.brokers;

import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.util.List;

/**
 * A kind of broker. Each broker module registers one as a {@link java.util.ServiceLoader} service.
 */
public interface BrokerType {
  /** The URL schemes that select it. */
  List<String> schemes();

  /**
   * Reads this broker's own keys from a route, without I/O.
   *
   * @throws ConfigException from {@link Options#wrong}, when the route cannot work on this broker
   */
  BrokerSettings read(Url url, Topology topology, Options route);

  /**
   * Makes a worker's intake, without I/O. The options are those of {@link #read} that concern a
   * consumer, under the same names. Errors about the queues name {@code queue}, {@code group} or
   * {@code dlq}.
   *
   * @throws ConfigException from {@link Options#wrong}, when the worker cannot work on this broker
   */
  Intake intake(Url url, WorkerSpec spec, Options options);
}
