package dev.turnout.brokers.intake;

import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.util.List;

/**
 * A kind of broker, for the worker library. Each broker module registers one as a {@link
 * java.util.ServiceLoader} service.
 */
public interface IntakeType {
  /** The URL schemes that select it. */
  List<String> schemes();

  /**
   * Makes a worker's intake, without I/O. The options are those of a route that concern a consumer,
   * under the same names. Errors about the queues name {@code queue}, {@code group} or {@code dlq}.
   *
   * @throws ConfigException from {@link Options#wrong}, when the worker cannot work on this broker
   */
  Intake intake(Url url, WorkerSpec spec, Options options);
}
