package dev.turnout.brokers;

import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.util.List;

/**
 * A kind of broker, for the router. Each broker module registers one as a {@link
 * java.util.ServiceLoader} service.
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
}
