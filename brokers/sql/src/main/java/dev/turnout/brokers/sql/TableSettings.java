package dev.turnout.brokers.sql;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import java.time.Duration;

/**
 * One route's settings for a jobs table.
 *
 * @param poll the longest pause between two polls of an empty source
 */
public record TableSettings(
    Database database, Topology topology, TableMapping mapping, Duration poll)
    implements BrokerSettings {
  @Override
  public Broker open() {
    return new TableBroker(this);
  }

  /** Does no I/O. */
  public TableConnection connection(ConnectionPurpose purpose) {
    return new TableConnection(database, mapping, purpose);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.EXACT_DEPTH;
  }

  @Override
  public String namespace() {
    Url url = database.url();
    return database.dialect() + " " + url.hosts() + "/" + url.path() + " " + mapping.table();
  }
}
