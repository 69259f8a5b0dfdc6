package dev.turnout.brokers.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A route on a test's database, and the router's steps on it. */
public final class TableTestRoute {
  public static final QueueRef SOURCE = QueueRef.named("orders");
  public static final QueueRef LEGACY = QueueRef.named("orders.legacy");
  public static final QueueRef CANDIDATE = QueueRef.named("orders.candidate");
  public static final QueueRef SHADOW = QueueRef.named("orders.shadow");
  public static final Topology TOPOLOGY = topology(/* ordered= */ false);

  private TableTestRoute() {}

  public static Database database(String url) {
    return Database.of(Url.parse(url), Path.of("."));
  }

  public static Broker open(String url, TableMapping mapping) {
    return new TableSettings(database(url), TOPOLOGY, mapping, Duration.ofMillis(20)).open();
  }

  public static Broker open(TestDatabase database, String table) {
    return open(database.url(), TableMapping.of(table));
  }

  public static Batch next(Source source) {
    return requireNonNull(source.fetch(Waits.LIMIT));
  }

  public static List<SendResult> sendAll(Batch batch, QueueRef destination) {
    return batch.send(batch.messages().stream().map(m -> new Send(m, destination)).toList()).join();
  }

  /** Moves what can be moved now to legacy, and gives the bodies. */
  public static List<String> route(Broker broker) {
    try (Source source = broker.source(SOURCE)) {
      Batch batch = source.fetch(Duration.ZERO);
      if (batch == null) {
        return List.of();
      }
      assertThat(sendAll(batch, LEGACY)).hasOnlyElementsOfType(SendResult.Confirmed.class);
      assertThat(batch.settle().join()).isTrue();
      return bodies(batch.messages());
    }
  }

  public static List<String> bodies(List<Message> messages) {
    return messages.stream().map(message -> new String(message.body(), UTF_8)).toList();
  }

  public static Topology topology(boolean ordered) {
    return new Topology(
        "orders", Format.JSON, SOURCE, LEGACY, CANDIDATE, SHADOW, Map.of(), ordered);
  }
}
